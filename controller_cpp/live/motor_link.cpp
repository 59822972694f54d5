#include "live/motor_link.hpp"

#include "live/ticker.hpp"
#include "transport/sdk2.hpp"

namespace go2 {
namespace {

/// Counted from the first LowState, since by then discovery has found the robot's other writers too.
constexpr double kSilenceS = 0.3;
constexpr uint64_t kStepsPerHeartbeat = 5;
constexpr double kGuardianLostS = 1.0;

}  // namespace

MotorLink::MotorLink(Participant& participant, uint32_t domain, const LinkSettings& settings)
    : require_guardian_(settings.require_guardian),
      guardian_port_(guardian_port(domain)),
      others_(participant, sdk2::kLowCmdTopic),
      ownership_(settings.shadow ? Ownership::shadow : Ownership::waiting) {
  if (!settings.shadow) writer_.emplace(participant, sdk2::kLowCmdTopic);
}

void MotorLink::release() {
  if (writer_) guardian_.send(guardian_port_, Heartbeat{false});
}

bool MotorLink::guarded() const { return unanswered_s_ < kGuardianLostS; }

void MotorLink::listen() {
  const bool other_writer = others_.take() != nullptr;
  // The guardian speaks before it writes, so it is never taken for a stranger.
  while (const Message* message = guardian_.receive(0)) {
    if (const auto* answer = std::get_if<GuardianAnswer>(message)) {
      unanswered_s_ = 0;
      if (answer->taken_over && owning()) ownership_ = Ownership::guardian;
    }
  }
  if (other_writer) quiet_s_ = 0;
  if (other_writer && owning()) ownership_ = Ownership::second_writer;
}

void MotorLink::update(bool has_state) {
  if (!writer_) return;
  quiet_s_ = has_state ? quiet_s_ + kStepS : 0;
  unanswered_s_ += kStepS;
  const bool covered = guarded() || !require_guardian_;
  if (!owning()) listen();
  if (owning() || (ownership_ == Ownership::waiting && quiet_s_ >= kSilenceS && covered)) {
    if (!owning()) steps_ = 0;  // the guardian is armed before the first command
    ownership_ = covered ? Ownership::owned : Ownership::unguarded;
  }
  if (steps_++ % kStepsPerHeartbeat == 0) guardian_.send(guardian_port_, Heartbeat{owning()});
}

void MotorLink::send(const MotorCommand& motors) {
  if (!owning()) return;
  const sdk2::LowCmd_ message = sdk2::encode(motors);
  listen();  // at the last moment, in case this process has just been woken
  if (!writer_ || !owning()) return;
  writer_->write(message);
  const double now_s = monotonic_s();
  worst_gap_s_ = std::max(worst_gap_s_, now_s - sent_s_);
  sent_s_ = now_s;
}

}  // namespace go2
