// The mode machine: what the robot is doing, and which requests it may follow.
#pragma once

#include "core/guards.hpp"

namespace go2 {

enum class Mode : uint8_t { passive, standing_up, standing, walking, lying_down, emergency, checking_joints };

enum class Request : uint8_t {
  stand,
  walk,
  lie_down,
  halt,  ///< Zero velocity with the policy still balancing, until `resume`.
  resume,
  emergency_stop,  ///< Damping, until `reset`.
  reset,
  check_joints,  ///< Moves each joint of a hung robot a little, in turn.
};

enum class Verdict : uint8_t {
  accepted,
  wrong_mode,
  in_emergency,
  no_state,
  tilted,
  uneven_ground,
  not_owner,
  unfit,
};

class ModeMachine {
 public:
  static constexpr double kStandUpS = 2.2, kLieDownS = 1.5;
  static constexpr double kJointCheckS = 1.2;  ///< For each joint, and first for unfolding the legs.

  struct Conditions {
    bool has_state = false;
    bool upright = false;  ///< Enough to stand up.
    bool level = false;    ///< The feet could support a fixed pose.
    bool at_rest = false;
    bool unfolded = false;  ///< The legs are.
    bool owner = true;
    bool faulty = false;     ///< A motor is.
    bool must_rest = false;  ///< Too hot, the battery too low, or no guardian.
  };

  Verdict handle(double now_s, Request request, const Conditions& conditions);
  void trip(double now_s, Trip cause);
  void update(double now_s, const Conditions& conditions);

  Mode mode() const { return mode_; }
  Trip cause() const { return cause_; }
  double entered_s() const { return entered_s_; }
  bool powered() const { return mode_ != Mode::passive && mode_ != Mode::emergency; }
  bool halted() const { return halted_ || goal_ != mode_; }
  /// A fixed pose was asked for where the ground cannot support one, so the policy holds the robot.
  bool holding_on_uneven_ground() const { return alarm_; }
  void each_state(auto& visit) { visit(mode_, goal_, cause_, entered_s_, excused_until_s_, halted_, alarm_); }

 private:
  void enter(double now_s, Mode mode);
  Verdict power_up(double now_s, Mode mode, const Conditions& conditions);
  Verdict lie_down(double now_s, const Conditions& conditions);
  Verdict stand(double now_s, const Conditions& conditions);
  Verdict leave_walking(Mode goal, const Conditions& conditions);

  Mode mode_ = Mode::passive;
  Mode goal_ = Mode::passive;  ///< Differs from the mode while a walking robot comes to rest.
  Trip cause_ = Trip::none;
  double entered_s_ = 0, excused_until_s_ = -HUGE_VAL;
  bool halted_ = false, alarm_ = false;
};

}  // namespace go2
