// `rt/lowcmd` as one of its writers sees it.
#pragma once

#include "robots/state.hpp"

namespace go2 {

class MotorBus {
 public:
  virtual ~MotorBus() = default;

  /// False if the command was not sent.
  virtual bool write(const MotorCommand& motors) = 0;
  /// Whether anyone else has written since the last call.
  virtual bool heard_another() = 0;
};

/// Knows whose command the motors have: ours, or that of a writer that is still going on.
class BusTurn {
 public:
  /// Enough damping for a best-effort reader to get some.
  static constexpr double kSettledS = 0.1;
  /// Whoever leaves waits no longer than this for a turn.
  static constexpr double kGiveUpS = 1;

  /// Another writer has fallen quiet once it has sent nothing for `patience_s`.
  BusTurn(MotorBus& bus, double patience_s) : bus_(bus), patience_s_(patience_s) {}

  /// Returns the time since the last call, less any stall, so that one of the whole machine is nobody's silence.
  double advance(double now_s);
  void listen();
  /// As if another writer had just been heard.
  void give_way() { quiet_s_ = ours_s_ = 0; }
  bool write(const MotorCommand& motors);
  /// What was written so far no longer counts.
  void unsettle() { ours_s_ = unsettled_s_ = 0; }

  double quiet_s() const { return quiet_s_; }
  bool contested() const { return quiet_s_ + kTimeSlackS < patience_s_; }
  /// For how long each write has failed.
  double failing_s() const { return failing_s_; }
  /// Our writes have gone out for a while, and nobody else's.
  bool settled() const { return ours_s_ + kTimeSlackS >= kSettledS; }
  bool hopeless() const { return unsettled_s_ > kGiveUpS && (contested() || failing_s_ > 0); }

 private:
  MotorBus& bus_;
  double patience_s_;
  double now_s_ = -HUGE_VAL, dt_s_ = 0;
  double quiet_s_ = HUGE_VAL, failing_s_ = 0, ours_s_ = 0, unsettled_s_ = 0;
};

}  // namespace go2
