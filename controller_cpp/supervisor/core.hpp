// The supervisor: it estimates, guards, keeps the mode, and lets a controller drive. It has no clock, thread or socket,
// so that live runs, trials and replays all run the very same code.
#pragma once

#include <optional>
#include <utility>

#include "estimation/odometry.hpp"
#include "supervisor/arbiter.hpp"
#include "supervisor/crossfade.hpp"
#include "supervisor/headway.hpp"
#include "supervisor/health_guards.hpp"
#include "supervisor/hung_motions.hpp"
#include "supervisor/level_watch.hpp"
#include "supervisor/lookout.hpp"
#include "supervisor/motor_watch.hpp"
#include "supervisor/poses.hpp"
#include "supervisor/remote_pilot.hpp"
#include "supervisor/roster.hpp"

namespace go2 {

/// Whether the core's commands reach the motors.
enum class Ownership : uint8_t {
  owned = 0,
  waiting = 1,  ///< Not yet: it waits for LowState, a silent `rt/lowcmd`, and the guardian if one is required.
  shadow = 2,
  unguarded = 3,      ///< Owned, but the guardian that is required does not answer.
  second_writer = 4,  ///< Another program is writing commands.
  guardian = 5,       ///< The guardian has taken over, for the rest of this controller's life.
  mute = 6,           ///< Our writes fail.
};
GO2_NAMES(Ownership, owned, waiting, shadow, unguarded, second_writer, guardian, mute);

/// What has arrived since the last step.
struct Inputs {
  const RobotState* state = nullptr;
  const Grid* grid = nullptr;
  const Job* result = nullptr;
  std::span<const VelocityCommand> velocities;
  std::span<const Request> requests;
  Ownership ownership = Ownership::owned;
  std::span<const double> external{};  ///< The present values of a policy's external terms, at every step.
  const Posture* posture = nullptr;    ///< It lasts until the next.
  std::optional<uint8_t> policy{};     ///< The place of the one to switch to.
};

struct Status {
  Mode mode = Mode::passive;
  Trip trip = Trip::none;
  bool has_state = false, halted = false, holding_on_uneven_ground = false;
  bool degraded = false;  ///< The fallback is driving.
  MapState map = MapState::unused;
  double map_age_s = HUGE_VAL, map_coverage = 0;
  AppliedCommand command;
  RobotState state;
  double state_time_s = 0;
  Odometry odometry;
  uint32_t late_results = 0, rejected_states = 0;
  Ownership ownership = Ownership::waiting;
  Concern heat = Concern::none, battery = Concern::none;
  bool remote_lost = false;
  int8_t checked_joint = -1;     ///< The one that the joint check is moving.
  bool fallback_failed = false;  ///< The fallback cannot drive at present, so a lost map halts the robot.
  Damage damage;
  bool limping = false;  ///< Another policy than the main one drives, because of the damage.
  RobotKind robot = RobotKind::go2;
  Posture posture;  ///< Within the controller's ranges.
  Seat driver = Seat::walk;
  bool walker_failed = false;       ///< It gave values that are not finite while it stood by.
  Runaway runaway = Runaway::none;  ///< Why the robot was rescued, until a reset.
  bool sinking = false;
  Underfoot ground = Underfoot::unknown;
  std::array<Verdict, kRequests> verdicts{};  ///< What each request would be answered now.
  uint8_t policy = 0;      ///< The place of the one that has the robot. `driver` is one of its seats.
  bool switching = false;  ///< From when another is accepted until that one has the robot to itself.
};
GO2_FIELDS(Status, mode, trip, has_state, halted, holding_on_uneven_ground, degraded, map, map_age_s, map_coverage,
           command, state, state_time_s, odometry, late_results, rejected_states, ownership, heat, battery, remote_lost,
           checked_joint, fallback_failed, damage, limping, robot, posture, driver, walker_failed, runaway, sinking,
           ground, verdicts, policy, switching);

/// What a controller gets to see of a status.
inline Situation situation_of(const Status& status, const MapView& map, std::span<const double> external = {}) {
  return {.state = status.state,
          .velocity = status.odometry.velocity,
          .velocity_sure = status.odometry.sure(),
          .command = status.command.twist,
          .swing_height_m = status.command.swing_height_m,
          .map = map,
          .external = external,
          .damage = status.damage,
          .posture = status.posture};
}

struct Outputs {
  static constexpr size_t kMaxRequests = 8;  ///< In one step.

  MotorCommand motors;
  Status status;
  bool operator_stop = false;                    ///< `motors` must be sent even while another program writes.
  std::array<Verdict, kMaxRequests> verdicts{};  ///< For the step's requests, in order.
  Verdict policy_verdict = Verdict::accepted;    ///< For the step's choice of a policy.
  std::optional<Job> job;  ///< For the driver to do. Its tensors stay valid until its result has come.
};

class Core {
 public:
  /// `robot` must outlive it. The first of the `policies` has the robot until another is chosen.
  Core(const RobotSpec& robot, const CoreSettings& settings, std::vector<Team> policies);
  /// With one policy.
  Core(const RobotSpec& robot, const CoreSettings& settings, Controllers controllers, const Seats& seats);

  /// Call every 2 ms. Never allocates or throws.
  const Outputs& step(double now_s, const Inputs& inputs);
  /// Between two steps, for each state that a newer one has overtaken. Only the estimator gains from it.
  const Outputs& catch_up(const RobotState& state);
  double last_step_s() const { return last_step_s_; }
  const Status& status() const { return outputs_.status; }
  const RobotSpec& robot() const { return *robot_; }
  bool uses_map() const { return roster_.needs_map() || settings_.always_map || settings_.seen_ground_only; }
  const Grid& grid() const { return lookout_.grid(); }
  MapView map_view(double now_s) const { return lookout_.view(now_s, odometry()); }
  const CommandRanges& ranges() const { return commands_.ranges(); }
  const PostureRanges& postures() const { return drivers().traits().postures; }
  const Joints& torque_limit_nm() const { return torque_limit_nm_; }

  /// Between steps, while this is false, `each_state` holds all that later steps depend on.
  bool awaiting_result() const { return driving_ && drivers().awaiting_result(); }
  void each_state(Archive& visit);

 private:
  const Odometry& odometry() const { return estimator_->odometry(); }
  Drivers& drivers() { return roster_.present(); }
  const Drivers& drivers() const { return roster_.present(); }
  bool switching() const { return roster_.has_next() || crossfade_.active(); }
  bool needs_help() const { return status().damage.all() != 0 || modes_.runaway() != Runaway::none; }
  bool copes_with_faults() const;
  Damage excused() const;
  Trip judge_damage() const;
  bool must_balance() const;
  Abilities abilities() const;
  ModeMachine::Conditions conditions() const;
  Circumstances circumstances(double now_s, const Drivers& policy) const;
  Verdict judge_switch(double now_s, size_t place) const;

  // The parts of a step, in their order.
  void sense(double now_s, double dt_s, const Inputs& inputs);
  void handle(double now_s, const Inputs& inputs);
  void guard(double now_s, double dt_s, const Inputs& inputs);
  void follow_crossfade(double dt_s);
  void follow_choice(double now_s);
  void follow_mode(double now_s, double dt_s);
  void decide(double now_s, double dt_s);
  void report(double now_s);
  void drive(double now_s, const Inputs& inputs);

  void take_in(double now_s, const RobotState& state);
  void watch_motors();
  Verdict handle(double now_s, Request request);
  void trip(double now_s, Trip cause);
  bool needs_its_own_stance(const Drivers& next) const;
  void switch_policy(double now_s);
  void follow_policy();
  void follow_ruling();
  void send(const MotorCommand& command, double most_nm);

  const RobotSpec* robot_;
  CoreSettings settings_;
  Roster roster_;
  StateMonitor monitor_;
  BodyGuards guards_;
  HealthGuards health_;
  MotorWatch motor_watch_;
  RunawayWatch runaway_;
  HeadwayWatch headway_;
  RemotePilot remote_;
  std::unique_ptr<StateEstimator> estimator_;
  CommandFilter commands_;
  Lookout lookout_;
  GroundMemory ground_;
  LevelWatch level_;
  Poses poses_;
  ModeMachine modes_;
  Crossfade crossfade_;

  Ruling ruling_;
  Joints torque_limit_nm_{};
  double last_step_s_ = -HUGE_VAL, still_s_ = 0, set_down_s_ = -HUGE_VAL;
  bool lifted_ = false, driving_ = false;
  bool rolled_ = false;           ///< Since a controller last drove.
  bool changing_stance_ = false;  ///< The crossfade leads to the standing pose, and the policy comes after that.
  Mode followed_mode_ = Mode::passive;
  uint32_t followed_entries_ = 0;
  Outputs outputs_;
};

}  // namespace go2
