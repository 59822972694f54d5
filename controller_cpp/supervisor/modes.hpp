// The mode machine: what the robot is doing, and which requests it may follow.
#pragma once

#include "supervisor/get_up.hpp"
#include "supervisor/guards.hpp"
#include "supervisor/runaway_watch.hpp"
#include "supervisor/underfoot.hpp"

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
  reset_odometry = 9,  ///< For a damped robot that has been moved. The map is forgotten too.
  get_up = 10,         ///< Rolls a fallen robot over, and stands it up. It ends an emergency stop that the fall caused.
  sink = 11,           ///< For a program that must end: the robot drops onto its belly, on any ground.
};
GO2_NAMES(Request, stand, walk, lie_down, halt, resume, emergency_stop, reset, check_joints, excite, reset_odometry,
          get_up, sink);

inline constexpr size_t kRequests = std::size(Names<Request>::kAll);

enum class Verdict : uint8_t {
  accepted = 0,
  wrong_mode = 1,
  in_emergency = 2,
  no_state = 3,
  tilted = 4,
  uneven_ground = 5,  ///< It still comes to rest, and takes the pose once its feet are level.
  not_owner = 6,
  unfit = 7,
  no_remote = 8,
  shadow = 9,
  edge_beside = 10,
  on_stairs = 11,
  cannot_lie = 12,
  // These answer only the choice of a policy.
  no_such_policy = 13,
  moving = 14,
  beyond_abilities = 15,
  no_map = 16,
  helper_drives = 17,  ///< The robot is damaged, or has been rescued.
};
GO2_NAMES(Verdict, accepted, wrong_mode, in_emergency, no_state, tilted, uneven_ground, not_owner, unfit, no_remote,
          shadow, edge_beside, on_stairs, cannot_lie, no_such_policy, moving, beyond_abilities, no_map, helper_drives);

class ModeMachine {
 public:
  static constexpr double kTuckS = 1.0, kStandUpS = 2.2, kLieDownS = 1.5, kSinkS = 0.8;
  /// A walking robot that is asked to stand or lie down has this long to come to rest. After that it takes the pose as
  /// soon as its feet are level, and raises the alarm until they are.
  static constexpr double kComeToRestS = 3;

  struct Conditions {
    bool has_state = false;
    double tilt_rad = 0;
    bool level = false;  ///< The feet could support a fixed pose now.
    Underfoot ground = Underfoot::unknown;
    bool at_rest = false;
    bool unfolded = false;  ///< No knee is bent as for lying.
    bool owner = true;
    bool faulty = false;   ///< A motor has failed, or the robot gets no commands.
    bool damaged = false;  ///< It has fewer than four legs to lower itself on.
    bool remote_lost = false;
    bool must_rest = false;  ///< Too hot, the battery too low, or no guardian.
    GetUp::Progress roll = GetUp::Progress::trying;
  };

  ModeMachine(const RobotSpec& robot, const CoreSettings& settings);

  /// What `handle` would answer now.
  Verdict judge(Request request, const Conditions& conditions) const;
  Verdict handle(double now_s, Request request, const Conditions& conditions);
  void trip(double now_s, Trip cause, const Conditions& conditions);
  /// Halts the robot, and keeps the cause until a reset.
  void rescue(Runaway cause);
  void update(double now_s, const Conditions& conditions);

  Mode mode() const { return mode_; }
  Trip cause() const { return cause_; }
  Runaway runaway() const { return runaway_; }
  double entered_s() const { return entered_s_; }
  /// Counts the changes of mode.
  uint32_t entries() const { return entries_; }
  bool powered() const { return mode_ != Mode::passive && mode_ != Mode::emergency; }
  bool on_its_feet() const { return mode_ == Mode::standing || mode_ == Mode::walking; }
  /// It drops onto its belly with its legs spread, on the way to being damped.
  bool sinking() const { return sinking_; }
  bool halted() const { return halted_ || goal_ != mode_; }
  /// An operator has asked for an emergency stop since the last reset, whatever tripped first.
  bool operator_stop() const { return operator_stop_; }
  /// A fixed pose was asked for where the ground cannot support one, so the policy holds the robot.
  bool holding_on_uneven_ground() const { return alarm_; }
  void each_state(auto& visit) {
    visit(mode_, goal_, cause_, runaway_, entered_s_, entries_, settled_s_, excused_until_s_, halted_, alarm_,
          operator_stop_, sinking_, fell_, walks_on_, falls_);
  }

 private:
  bool moving_hung() const { return mode_ == Mode::checking_joints || mode_ == Mode::exciting; }
  /// Its legs move to a script, and any stop leaves them limp.
  bool scripted() const { return moving_hung() || mode_ == Mode::getting_up; }
  bool upright(const Conditions& conditions) const { return conditions.tilt_rad <= upright_rad_; }

  Verdict judge_power(const Conditions& conditions) const;
  Verdict judge_rising(const Conditions& conditions) const;
  Verdict judge_stand(const Conditions& conditions) const;
  Verdict judge_get_up(const Conditions& conditions) const;
  Verdict judge_lie_down(const Conditions& conditions) const;
  Verdict judge_hung_motion(const Conditions& conditions) const;
  Verdict judge_reset(const Conditions& conditions) const;

  void enter(double now_s, Mode mode);
  void carry_out(double now_s, Request request, const Conditions& conditions);
  void lie_down(double now_s, const Conditions& conditions);
  void sink(double now_s, Mode mode);
  void rest(double now_s, const Conditions& conditions);
  void get_up_unasked(double now_s, const Conditions& conditions);
  void follow_script(double now_s, const Conditions& conditions);
  void approach_goal(double now_s, const Conditions& conditions);

  const RobotSpec* robot_;
  double upright_rad_;
  bool gets_up_unasked_;
  Mode mode_ = Mode::passive;
  Mode goal_ = Mode::passive;  ///< Differs from the mode while a walking robot comes to rest.
  Trip cause_ = Trip::none;
  Runaway runaway_ = Runaway::none;
  uint32_t entries_ = 0;
  double entered_s_ = 0, excused_until_s_ = -HUGE_VAL;
  double settled_s_ = 0;  ///< When the mode was last the goal.
  bool halted_ = false, alarm_ = false, operator_stop_ = false, sinking_ = false;
  bool fell_ = false;      ///< The present emergency stop came of a fall.
  bool walks_on_ = false;  ///< From a fall in mid-walk, until it walks again or an operator steps in.
  uint32_t falls_ = 0;     ///< In a row.
};

}  // namespace go2
