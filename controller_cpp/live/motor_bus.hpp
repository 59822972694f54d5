// Takes turns with the other writers of `rt/lowcmd`.
#pragma once

#include "transport/dds/codec.hpp"

namespace go2 {

/// Knows whose command the motors have: ours, or that of a writer that is still going on.
class BusTurn {
 public:
  /// After writing for this long, we trust that a best-effort reader has had some of our commands.
  static constexpr double kSettledS = 0.1;
  /// Whoever leaves waits no longer than this for a turn.
  static constexpr double kGiveUpS = 1;

  /// Another writer has fallen quiet once it has sent nothing for `patience_s`.
  BusTurn(MotorBus& bus, double patience_s) : bus_(bus), patience_s_(patience_s) {}

  /// Returns the time since the last call. It is capped, so that a stall of the machine is not taken for silence.
  double advance(double now_s);
  void listen();
  /// As if another writer had just been heard.
  void give_way() { quiet_s_ = ours_s_ = 0; }
  bool write(const MotorCommand& motors);
  /// Our writes so far no longer count towards `settled`.
  void restart_settling() { ours_s_ = unsettled_s_ = 0; }

  double quiet_s() const { return quiet_s_; }
  bool contested() const { return quiet_s_ + kTimeSlackS < patience_s_; }
  /// For how long each write has failed.
  double failing_s() const { return failing_s_; }
  /// Our writes have gone out for a while, and nobody else's.
  bool settled() const { return ours_s_ + kTimeSlackS >= kSettledS; }
  bool gave_up() const { return unsettled_s_ > kGiveUpS && (contested() || failing_s_ > 0); }

 private:
  MotorBus& bus_;
  double patience_s_;
  double now_s_ = -HUGE_VAL, dt_s_ = 0;
  double quiet_s_ = HUGE_VAL, failing_s_ = 0, ours_s_ = 0, unsettled_s_ = 0;
};

}  // namespace go2
