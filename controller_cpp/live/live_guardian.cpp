#include "live/live_guardian.hpp"

#include "live/ticker.hpp"

namespace go2 {

LiveGuardian::LiveGuardian(const RobotSpec& robot, const DdsSettings& dds, double timeout_s, double damping_kd,
                           bool take_over, bool sim_time)
    : endpoint_(take_over ? 0 : guardian_port(dds.domain)),
      participant_(dds),
      bus_(robot.codec->open_bus(participant_, true)),
      guardian_(*bus_, endpoint_, timeout_s, robot.safe_stop(damping_kd)),
      simulator_port_(simulator_port(dds.domain)) {
  if (sim_time) simulator_.emplace(0);
  if (take_over) guardian_.take_over();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

double LiveGuardian::read_clock() {
  constexpr double kRenewS = 0.2;
  const double host_s = monotonic_s();
  if (!simulator_) return host_s;
  if (host_s > subscribed_s_ + kRenewS) {
    subscribed_s_ = host_s;
    simulator_->send(simulator_port_, Subscribe{});
  }
  while (const Message* message = simulator_->receive(host_s))
    if (const auto* truth = std::get_if<Truth>(message)) sim_clock_.hear(truth->time_s, host_s);
  return sim_clock_.read(host_s);
}

void LiveGuardian::run(const std::stop_token& stop) {
  while (!has_left_) {
    // Being destroyed, as when its process fails, is no reason to leave the motors stiff.
    guardian_.ask_to_leave(stop.stop_requested() ? 2 : asked_to_leave_.load());
    const double wait_s = guardian_.step(read_clock());
    watch_ = guardian_.watch();
    takeovers_ = guardian_.takeovers();
    has_left_ = guardian_.may_leave();
    std::this_thread::sleep_for(std::chrono::duration<double>(wait_s));
  }
}

}  // namespace go2
