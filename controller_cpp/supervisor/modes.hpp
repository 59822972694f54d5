// The mode machine: what the robot is doing, and which requests it may follow.
#pragma once

#include "supervisor/get_up.hpp"
#include "supervisor/guards.hpp"

namespace go2 {

enum class Mode : uint8_t {
  passive = 0,
  standing_up = 1,
  standing = 2,
  walking = 3,
  lying_down = 4,
  emergency = 5,
  checking_joints = 6,
  exciting = 7,
  getting_up = 8,
};
GO2_NAMES(Mode, passive, standing_up, standing, walking, lying_down, emergency, checking_joints, exciting, getting_up);

enum class Request : uint8_t {
  stand = 0,
  walk = 1,
  lie_down = 2,
  halt = 3,  ///< Zero velocity with the policy still balancing, until `resume`.
  resume = 4,
  emergency_stop = 5,  ///< Damping, until `reset`.
  reset = 6,
  check_joints = 7,    ///< Moves each joint of a hung robot a little, in turn.
  excite = 8,          ///< Sweeps the joints of a hung robot.
  reset_odometry = 9,  ///< For a limp robot that has been moved. The map is forgotten too.
  get_up = 10,         ///< Rolls a fallen robot over, and stands it up. It ends an emergency stop that the fall caused.
};
GO2_NAMES(Request, stand, walk, lie_down, halt, resume, emergency_stop, reset, check_joints, excite, reset_odometry,
          get_up);

enum class Verdict : uint8_t {
  accepted = 0,
  wrong_mode = 1,
  in_emergency = 2,
  no_state = 3,
  tilted = 4,
  uneven_ground = 5,
  not_owner = 6,
  unfit = 7,
  no_remote = 8,
  shadow = 9,
  edge_beside = 10,
};
GO2_NAMES(Verdict, accepted, wrong_mode, in_emergency, no_state, tilted, uneven_ground, not_owner, unfit, no_remote,
          shadow, edge_beside);

class ModeMachine {
 public:
  static constexpr double kTuckS = 1.0, kStandUpS = 2.2, kLieDownS = 1.5;
  /// A walking robot that is asked to stand or lie down has this long to come to rest. After that it takes the pose as
  /// soon as its feet are level, and raises the alarm until they are.
  static constexpr double kComeToRestS = 3;

  struct Conditions {
    bool has_state = false;
    bool upright = false;  ///< Level enough to stand up.
    bool level = false;    ///< The feet could support a fixed pose.
    bool at_rest = false;
    bool unfolded = false;  ///< No knee is bent as for lying.
    bool owner = true;
    bool faulty = false;  ///< A motor has failed, or the robot gets no commands.
    bool remote_lost = false;
    bool must_rest = false;  ///< Too hot, the battery too low, or no guardian.
    bool can_roll = false;
    bool edge_beside = false;  ///< The map shows stairs or a ledge within a roll.
    GetUp::Progress roll = GetUp::Progress::trying;
  };

  explicit ModeMachine(int joints, bool must_balance = false) : joints_(joints), must_balance_(must_balance) {}

  Verdict handle(double now_s, Request request, const Conditions& conditions);
  void trip(double now_s, Trip cause);
  void update(double now_s, const Conditions& conditions);
  /// Whether a robot that gets up by itself would do so now: it fell as it walked, and nobody has stopped it since.
  bool due_to_get_up(double now_s) const;
  /// As the request does, and then it walks on. There is one try for each fall.
  void get_up_unasked(double now_s, const Conditions& conditions);

  Mode mode() const { return mode_; }
  Trip cause() const { return cause_; }
  double entered_s() const { return entered_s_; }
  bool powered() const { return mode_ != Mode::passive && mode_ != Mode::emergency; }
  bool moving_hung() const { return mode_ == Mode::checking_joints || mode_ == Mode::exciting; }
  /// Its legs move to a script, and any stop leaves them limp.
  bool scripted() const { return moving_hung() || mode_ == Mode::getting_up; }
  bool halted() const { return halted_ || goal_ != mode_; }
  /// An operator has asked for an emergency stop since the last reset, whatever tripped first.
  bool operator_stop() const { return operator_stop_; }
  /// A fixed pose was asked for where the ground cannot support one, so the policy holds the robot.
  bool holding_on_uneven_ground() const { return alarm_; }
  void each_state(auto& visit) {
    visit(mode_, goal_, cause_, entered_s_, settled_s_, excused_until_s_, halted_, alarm_, operator_stop_, walks_on_,
          falls_);
  }

 private:
  void enter(double now_s, Mode mode);
  Verdict power_up(double now_s, Mode mode, const Conditions& conditions);
  Verdict get_up(double now_s, const Conditions& conditions);
  Verdict lie_down(double now_s, const Conditions& conditions);
  Verdict stand(double now_s, const Conditions& conditions);
  Verdict leave_walking(Mode goal, const Conditions& conditions);

  int joints_;
  bool must_balance_;
  Mode mode_ = Mode::passive;
  Mode goal_ = Mode::passive;  ///< Differs from the mode while a walking robot comes to rest.
  Trip cause_ = Trip::none;
  double entered_s_ = 0, excused_until_s_ = -HUGE_VAL;
  double settled_s_ = 0;  ///< When the mode was last the goal.
  bool halted_ = false, alarm_ = false, operator_stop_ = false;
  bool walks_on_ = false;  ///< From a fall in mid-walk, until it walks again or an operator steps in.
  uint32_t falls_ = 0;     ///< In a row.
};

}  // namespace go2
