// What our processes say to each other over UDP.
#pragma once

#include <variant>

#include "core/core.hpp"
#include "mapping/mapper.hpp"

namespace go2 {

/// Asks for the receiver's stream for the next few seconds.
struct Subscribe {};

/// Sent again, under the same id, until it is answered.
struct ModeRequest {
  uint32_t id = 0;
  Request request = Request::halt;
};

struct ModeAnswer {
  uint32_t id = 0;
  Verdict verdict = Verdict::accepted;
};

struct DatagramCounts {
  uint32_t accepted = 0;
  uint32_t malformed = 0;  ///< Too short, too long, or with an impossible value.
  uint32_t foreign = 0;    ///< Another program's, or another version's.
  uint32_t repeated = 0, out_of_order = 0;
};

struct LoopStats {
  uint64_t ticks = 0, late_ticks = 0;
  double worst_lateness_s = 0;
  uint64_t allocations = 0;  ///< By our code, in the loop's thread.
  double worst_gap_s = 0;    ///< Between two LowCmds that were sent.
  uint64_t failed_writes = 0;
};

/// The controller's stream.
struct Telemetry {
  uint64_t odometry_frame = 0;  ///< Changes when the controller restarts.
  Status status;
  CommandRanges ranges;
  LoopStats loop;
  DatagramCounts datagrams;
  Joints torque_limit_nm{};
  double command_arrived_unix_s = 0;  ///< When the latest change of velocity reached the socket.
  bool guarded = false;               ///< A guardian answers.
  Joints targets_rad{};
};

/// From the controller to its guardian, which answers each one.
struct Heartbeat {
  bool owning = false;
};

struct GuardianAnswer {
  bool taken_over = false;
};

struct MapUpdate {
  uint64_t odometry_frame = 0;  ///< The one that the grid was built in.
  Grid grid;
};

/// One lidar frame, from the map process. Points are in the frame of mounting A, as it was at `time_s`.
struct Cloud {
  static constexpr size_t kCapacity = 2600;

  double time_s = 0;
  uint32_t count = 0;
  std::array<float, 3 * kCapacity> xyz{};

  bool valid() const { return count <= kCapacity; }
  /// As many of the points as fit, seen from the last sweep's pose.
  static Cloud of(std::span<const Sweep> sweeps);
};

/// The simulator's stream. The controller neither asks for it nor reads it.
struct Truth {
  double time_s = 0;  ///< On the host's monotonic clock.
  double sim_time_s = 0;
  Pose base;
  Vec3 velocity;  ///< In the world frame.
  Vec3 gyro;      ///< In the base frame.
  uint32_t rejected_commands = 0;

  Pose base_at(double other_time_s) const {
    const double dt_s = other_time_s - time_s;
    const Vec3 turn = gyro * (dt_s / 2);
    return {base.position + velocity * dt_s, (base.orientation * Quat{1, turn.x, turn.y, turn.z}).normalized()};
  }
};

enum class SimAction : uint8_t {
  reset = 0,  ///< Back to the start, lying down.
  push = 1,
  score = 2,  ///< Starts a new tally, which joins the simulator's stream.
  fault = 3,
  delay_map = 4,  ///< For the map emulator: by `duration_s`, which may be for ever.
};

/// Sent again, under the same id, until a `ModeAnswer` comes.
struct SimRequest {
  uint32_t id = 0;
  SimAction action = SimAction::reset;
  Vec3 velocity_change;  ///< Of a push, in the world frame.
  uint8_t fault = 0;     ///< Its place in the list of `settings.py`.
  double duration_s = 0;

  bool valid() const { return finite(velocity_change) && duration_s >= 0; }
};

/// Running totals of what a trial is judged on, taken from the forces at every 2 ms step.
struct Tally {
  double time_s = 0, path_m = 0;
  double max_tilt_rad = 0;
  uint32_t kicks = 0;  ///< Times that a foot struck a steep face.
  uint32_t footsteps = 0;
  double lift_m = 0;          ///< The sum of each footstep's greatest height over where it began.
  double body_contact_s = 0;  ///< With more than 1 N on anything but a foot.
  double slip_m = 0;
  double work_j = 0;  ///< Positive mechanical work of the motors.
  Joints saturated_s{};
  // Integrals over time of squares.
  double tracking_error2 = 0, yaw_rate_error2 = 0, estimator_error2 = 0, torque2 = 0;
  double target_change2 = 0;  ///< The sum of the squared changes of the joint targets, per joint.
  double max_joint_speed = 0;
  double map_age_s2 = 0, map_coverage_s = 0;  ///< Integrals over the time in which there was a map.
  double mapped_s = 0, degraded_s = 0;
  Joints on_curve_s{};    ///< Asked for more torque than its curve has at that speed.
  Joints over_speed_s{};  ///< Faster than it could drive itself.
  double max_temperature_c = 0;
  double sliding_s = 0, lifted_s = 0;  ///< As the estimator reports them.
};

/// A message's place in this list is its kind on the wire: only append.
using Message = std::variant<Subscribe, VelocityCommand, ModeRequest, ModeAnswer, Telemetry, MapUpdate, Truth, Cloud,
                             SimRequest, Tally, Heartbeat, GuardianAnswer>;

}  // namespace go2
