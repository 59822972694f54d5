#include "live/motor_link.hpp"

#include <utility>

namespace go2 {
namespace {

/// Counted from the first LowState, since by then discovery has found the robot's other writers too.
constexpr double kSilenceS = 0.3;
/// Longer than the guardian's, so that the two never begin at once.
constexpr double kPatienceS = 0.07;
constexpr double kHeartbeatS = 0.01;
constexpr double kGuardianLostS = 1.0;
constexpr double kMuteS = 0.01;

}  // namespace

MotorLink::MotorLink(MotorBus& bus, Channel& guardian, uint16_t guardian_port, const LinkSettings& settings,
                     const MotorCommand& safe_stop)
    : turn_(bus, kPatienceS),
      guardian_(guardian),
      guardian_port_(guardian_port),
      settings_(settings),
      safe_stop_(safe_stop) {}

bool MotorLink::guarded() const { return unanswered_s_ < kGuardianLostS; }

Ownership MotorLink::ownership() const {
  if (settings_.shadow) return Ownership::shadow;
  if (!in_charge_) return Ownership::waiting;
  if (deposed_) return Ownership::guardian;
  if (turn_.contested()) return Ownership::second_writer;
  if (turn_.failing_s() > kMuteS) return Ownership::mute;
  return guarded() || !settings_.require_guardian ? Ownership::owned : Ownership::unguarded;
}

void MotorLink::listen() {
  turn_.listen();
  // The guardian announces a take-over before it writes, so it is never taken for another program.
  while (const Message* message = guardian_.receive(0)) {
    if (const auto* answer = std::get_if<GuardianAnswer>(message)) {
      unanswered_s_ = 0;
      // Yield even without having heard its commands, which may be unread if this process has just been woken.
      if (answer->taken_over && !std::exchange(deposed_, true)) turn_.give_way();
    }
  }
}

void MotorLink::take_charge() {
  in_charge_ = true;
  guardian_.send(guardian_port_, Heartbeat{true});  // armed before the first command
}

void MotorLink::update(double now_s, bool has_state) {
  const double dt_s = turn_.advance(now_s);
  robot_heard_s_ = has_state ? robot_heard_s_ + dt_s : 0;
  unanswered_s_ += dt_s;
  since_heartbeat_s_ += dt_s;
  listen();
  if (!in_charge_ && std::min(robot_heard_s_, turn_.quiet_s()) >= kSilenceS &&
      (guarded() || !settings_.require_guardian))
    take_charge();
  // A controller that cannot write sends no heartbeats, so that the guardian takes over.
  if (since_heartbeat_s_ + kTimeSlackS >= kHeartbeatS && turn_.failing_s() == 0) {
    since_heartbeat_s_ = 0;
    guardian_.send(guardian_port_, Heartbeat{in_charge_});
  }
}

void MotorLink::send(double now_s, const MotorCommand& motors) {
  if (turn_.contested() && !operator_stop_) {
    sent_s_ = HUGE_VAL;  // the silence while we yield does not count as a gap
  } else if (turn_.write(motors)) {
    worst_gap_s_ = std::max(worst_gap_s_, now_s - sent_s_);
    sent_s_ = now_s;
  } else {
    ++failed_writes_;
  }
}

const Outputs& MotorLink::step(double now_s, Core& core, Inputs& inputs) {
  if (!settings_.shadow) update(now_s, core.status().has_state);
  inputs.ownership = ownership();
  const Outputs& outputs = core.step(now_s, inputs);
  if (settings_.shadow) return outputs;
  operator_stop_ = outputs.operator_stop;
  if (operator_stop_ && !in_charge_) take_charge();
  if (in_charge_) {
    listen();  // at the last moment, in case this process has just been woken
    send(now_s, deposed_ ? safe_stop_ : outputs.motors);
  }
  return outputs;
}

bool MotorLink::close(double now_s) {
  if (!in_charge_) return true;
  if (!std::exchange(closing_, true)) turn_.restart_settling();
  update(now_s, true);
  send(now_s, safe_stop_);
  if (turn_.settled()) guardian_.send(guardian_port_, Heartbeat{false});
  return turn_.settled() || turn_.gave_up();
}

}  // namespace go2
