// The supervisor: it estimates, guards, keeps the mode, and lets a controller drive. It has no clock, thread or socket,
// so that live runs, trials and replays all run the very same code.
#pragma once

#include <optional>

#include "estimation/odometry.hpp"
#include "supervisor/arbiter.hpp"
#include "supervisor/drivers.hpp"
#include "supervisor/health_guards.hpp"
#include "supervisor/hung_motions.hpp"
#include "supervisor/motor_watch.hpp"
#include "supervisor/perception_gate.hpp"
#include "supervisor/remote_pilot.hpp"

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
};

struct Status {
  Mode mode = Mode::passive;
  Trip trip = Trip::none;
  bool has_state = false, halted = false, holding_on_uneven_ground = false;
  bool degraded = false;  ///< The fallback is driving, since the map is not trusted.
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
};
GO2_FIELDS(Status, mode, trip, has_state, halted, holding_on_uneven_ground, degraded, map, map_age_s, map_coverage,
           command, state, state_time_s, odometry, late_results, rejected_states, ownership, heat, battery, remote_lost,
           checked_joint, fallback_failed, damage, limping, robot, posture, driver);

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
  std::optional<Job> job;  ///< For the driver to do. Its tensors stay valid until its result has come.
};

class Core {
 public:
  /// `robot` must outlive it.
  Core(const RobotSpec& robot, const CoreSettings& settings, Controllers controllers, const Seats& seats);

  /// Call every 2 ms. Never allocates or throws.
  const Outputs& step(double now_s, const Inputs& inputs);
  /// Between two steps, for each state that a newer one has overtaken. Only the estimator gains from it.
  const Outputs& catch_up(const RobotState& state);
  double last_step_s() const { return last_step_s_; }
  const Status& status() const { return outputs_.status; }
  const RobotSpec& robot() const { return *robot_; }
  bool uses_map() const { return needs_map_ || settings_.always_map; }
  const Grid& grid() const { return grid_; }
  MapView map_view(double now_s) const;
  const CommandRanges& ranges() const { return commands_.ranges(); }
  const PostureRanges& postures() const { return drivers_.traits().postures; }
  const Joints& torque_limit_nm() const { return torque_limit_nm_; }

  /// Between steps, while this is false, `each_state` holds all that later steps depend on.
  bool awaiting_result() const { return driving_ && drivers_.awaiting_result(); }
  void each_state(Archive& visit);

 private:
  void take_in(double now_s, const RobotState& state);
  void sense(double now_s, const Inputs& inputs);
  void watch_motors();
  Damage excused() const;
  bool must_balance() const;
  ModeMachine::Conditions conditions() const;
  void follow_mode_change();
  Circumstances circumstances(double now_s) const;
  void handle(double now_s, const Inputs& inputs);
  void drive(double now_s, const Inputs& inputs);
  void run_controller(double now_s, const Inputs& inputs);
  void move_hung(const HungMotion& motion);
  void follow_lifting(double now_s);
  void follow_driving(double now_s);
  void servo(const Joints& targets_rad, const Joints& kp, const Joints& kd, const Joints& limit_nm);
  void limit(const Joints& limit_nm);
  void report(double now_s);

  const RobotSpec* robot_;
  CoreSettings settings_;
  Drivers drivers_;
  bool needs_map_;
  Joints stand_pose_rad_{}, torque_limit_nm_{};

  StateMonitor monitor_;
  BodyGuards guards_;
  HealthGuards health_;
  MotorWatch watch_;
  GetUp get_up_;
  RemotePilot remote_;
  std::unique_ptr<StateEstimator> estimator_;
  CommandFilter commands_;
  PerceptionGate gate_;
  ModeMachine modes_;

  Grid grid_;
  double grid_time_s_ = -HUGE_VAL, last_step_s_ = -HUGE_VAL, gate_time_s_ = -HUGE_VAL;
  double still_s_ = 0, lifted_s_ = 0, set_down_s_ = -HUGE_VAL;
  bool lifted_ = false, driving_ = false;
  bool edge_beside_ = false;  ///< Where it last stopped walking, since neither odometry nor map outlasts a fall.
  Ruling ruling_;
  Mode followed_mode_ = Mode::passive;
  Joints entry_pose_rad_{};
  Outputs outputs_;
};

}  // namespace go2
