#include "live/guardian.hpp"

#include "live/ticker.hpp"
#include "transport/sdk2.hpp"

namespace go2 {
namespace {

constexpr std::chrono::duration<double> kLook{0.01};

}  // namespace

Guardian::Guardian(const DdsSettings& dds, double timeout_s, double damping_kd)
    : timeout_s_(timeout_s),
      damping_kd_(damping_kd),
      endpoint_(guardian_port(dds.domain)),
      participant_(dds),
      commands_(participant_, sdk2::kLowCmdTopic),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

bool Guardian::converse() {
  bool heard = false;
  while (const Message* message = endpoint_.receive(0)) {
    const auto* heartbeat = std::get_if<Heartbeat>(message);
    const bool deposed = endpoint_.sender_boot_id() == deposed_id_;
    endpoint_.send(endpoint_.sender_port(), GuardianAnswer{deposed});
    if (heartbeat == nullptr || deposed) continue;
    heard = true;
    watched_id_ = endpoint_.sender_boot_id();
    watched_port_ = endpoint_.sender_port();
    watch_ = heartbeat->owning ? Watch::armed : Watch::idle;
  }
  return heard;
}

void Guardian::damp(const std::stop_token& stop) {
  const sdk2::LowCmd_ damping = sdk2::encode(MotorCommand::damping(damping_kd_));
  deposed_id_ = watched_id_;
  endpoint_.send(watched_port_, GuardianAnswer{true});
  commands_.write(damping);
  ++takeovers_;
  watch_ = Watch::damping;

  // One command may still come from a controller that froze just as it was writing.
  constexpr int kStrayCommands = 2;
  Participant::Reader<sdk2::LowCmd_> others(participant_, sdk2::kLowCmdTopic);
  int heard = 0;
  for (Ticker ticker; !stop.stop_requested() && !converse(); ticker.wait()) {
    heard += others.take() != nullptr ? 1 : 0;
    if (heard > kStrayCommands) {
      watch_ = Watch::yielded;
      return;
    }
    commands_.write(damping);
  }
}

void Guardian::run(const std::stop_token& stop) {
  // Counted in looks, so that a stall of the whole machine is not taken for the controller's.
  double silent_s = 0;
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(kLook);
    silent_s = converse() ? 0 : silent_s + kLook.count();
    if (watch_ == Watch::armed && silent_s + kTimeSlackS >= timeout_s_) {
      damp(stop);
      silent_s = 0;
    }
  }
}

}  // namespace go2
