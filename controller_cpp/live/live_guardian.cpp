#include "live/live_guardian.hpp"

#include "live/ticker.hpp"

namespace go2 {

LiveGuardian::LiveGuardian(const RobotSpec& robot, const DdsSettings& dds, double timeout_s, double damping_kd,
                           bool take_over)
    : endpoint_(take_over ? 0 : guardian_port(dds.domain)),
      participant_(dds),
      bus_(robot.codec->open_bus(participant_, true)),
      guardian_(*bus_, endpoint_, timeout_s, robot.safe_stop(damping_kd)) {
  if (take_over) guardian_.take_over();
  thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void LiveGuardian::run(const std::stop_token& stop) {
  while (!has_left_) {
    // Being destroyed, as when its process fails, is no reason to leave the motors stiff.
    guardian_.ask_to_leave(stop.stop_requested() ? 2 : asked_to_leave_.load());
    const double wait_s = guardian_.step(monotonic_s());
    watch_ = guardian_.watch();
    takeovers_ = guardian_.takeovers();
    has_left_ = guardian_.may_leave();
    std::this_thread::sleep_for(std::chrono::duration<double>(wait_s));
  }
}

}  // namespace go2
