// What our processes say to each other over UDP.
#pragma once

#include <variant>

#include "mapping/cloud.hpp"
#include "sim/messages/bodies.hpp"
#include "sim/messages/sim_request.hpp"
#include "sim/messages/tally.hpp"
#include "sim/messages/truth.hpp"
#include "supervisor/core.hpp"

namespace go2 {

/// Asks for the receiver's stream for the next few seconds.
struct Subscribe {};
GO2_FIELDS(Subscribe, );

/// Sent again, under the same id, until it is answered.
struct ModeRequest {
  uint32_t id = 0;
  Request request = Request::halt;
};
GO2_FIELDS(ModeRequest, id, request);

/// It is repeated and answered as a `ModeRequest` is.
struct PolicyRequest {
  uint32_t id = 0;
  uint8_t place = 0;  ///< In the telemetry's `policies`.
};
GO2_FIELDS(PolicyRequest, id, place);

struct ModeAnswer {
  uint32_t id = 0;
  Verdict verdict = Verdict::accepted;
};
GO2_FIELDS(ModeAnswer, id, verdict);

struct DatagramCounts {
  uint32_t accepted = 0;
  uint32_t malformed = 0;  ///< Too short, too long, or with an impossible value.
  uint32_t foreign = 0;    ///< Another program's, or another version's.
  uint32_t repeated = 0, out_of_order = 0;
};
GO2_FIELDS(DatagramCounts, accepted, malformed, foreign, repeated, out_of_order);

struct LoopStats {
  uint64_t ticks = 0, late_ticks = 0;
  double worst_lateness_s = 0;
  uint64_t allocations = 0;  ///< By our code, in the loop's thread.
  double worst_gap_s = 0;    ///< Between two LowCmds that were sent.
  uint64_t failed_writes = 0;
};
GO2_FIELDS(LoopStats, ticks, late_ticks, worst_lateness_s, allocations, worst_gap_s, failed_writes);

/// UTF-8, padded with zeros.
using PolicyName = std::array<uint8_t, 64>;

/// The controller's stream.
struct Telemetry {
  uint64_t odometry_frame = 0;  ///< Changes when the controller restarts, or its odometry is reset.
  Status status;
  CommandRanges ranges;
  LoopStats loop;
  DatagramCounts datagrams;
  Joints torque_limit_nm{};
  double command_arrived_unix_s = 0;  ///< When the latest change of velocity reached the socket.
  bool guarded = false;               ///< A guardian answers.
  Joints targets_rad{};
  bool sim_time = false;  ///< Its clock is the simulator's, and not the host's monotonic one.
  double time_s = 0;
  PostureRanges postures{};
  std::array<PolicyName, kMostPolicies> policies{};            ///< Those after the last are empty.
  bool stop_held = false;                                      ///< A `StopButton` is pressed, so no reset lasts.
  bool heartbeat_required = false, heartbeat_missing = false;  ///< Of `OperatorHeartbeat`.
};
GO2_FIELDS(Telemetry, odometry_frame, status, ranges, loop, datagrams, torque_limit_nm, command_arrived_unix_s, guarded,
           targets_rad, sim_time, time_s, postures, policies, stop_held, heartbeat_required, heartbeat_missing);

/// On simulated time, from a process that the simulator must not leave behind: it has dealt with the report of
/// `time_s`.
struct Progress {
  double time_s = 0;
};
GO2_FIELDS(Progress, time_s);

/// From the controller to its guardian, which answers each one.
struct Heartbeat {
  bool owning = false;
};
GO2_FIELDS(Heartbeat, owning);

struct GuardianAnswer {
  bool taken_over = false;
};
GO2_FIELDS(GuardianAnswer, taken_over);

/// Repeated while it is pressed. A release lets a reset end the emergency stop.
struct StopButton {
  bool pressed = false;
};
GO2_FIELDS(StopButton, pressed);

/// From whoever watches over the robot.
struct OperatorHeartbeat {};
GO2_FIELDS(OperatorHeartbeat, );

struct MapUpdate {
  uint64_t odometry_frame = 0;  ///< The one that the grid was built in.
  Grid grid;
};
GO2_FIELDS(MapUpdate, odometry_frame, grid);

/// A message's place in this list is its kind on the wire: only append.
using Message = std::variant<Subscribe, VelocityCommand, ModeRequest, ModeAnswer, Telemetry, MapUpdate, Truth, Cloud,
                             SimRequest, Tally, Heartbeat, GuardianAnswer, Refusal, Progress, Posture, PolicyRequest,
                             StopButton, OperatorHeartbeat, RobotState, MotorCommand, Bodies>;

}  // namespace go2
