// The simulated robot's true state.
#pragma once

#include <cstdint>

#include "common/math.hpp"

namespace go2 {

/// The simulator's stream. The controller neither asks for it nor reads it.
struct Truth {
  double time_s = 0;  ///< On the stack's clock: the host's monotonic one, or with `--speed` the next.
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
GO2_FIELDS(Truth, time_s, sim_time_s, base, velocity, gyro, rejected_commands);

}  // namespace go2
