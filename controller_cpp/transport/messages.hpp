// What our processes say to each other over UDP.
#pragma once

#include <variant>

#include "core/core.hpp"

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
};

/// The controller's stream.
struct Telemetry {
  uint64_t odometry_frame = 0;  ///< Changes when the controller restarts.
  Status status;
  CommandRanges ranges;
  LoopStats loop;
  DatagramCounts datagrams;
};

struct MapUpdate {
  uint64_t odometry_frame = 0;  ///< The one that the grid was built in.
  Grid grid;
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

/// A message's place in this list is its kind on the wire: only append.
using Message = std::variant<Subscribe, VelocityCommand, ModeRequest, ModeAnswer, Telemetry, MapUpdate, Truth>;

}  // namespace go2
