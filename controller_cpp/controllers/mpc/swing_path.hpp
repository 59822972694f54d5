// A foot's way through the air.
#pragma once

#include "common/spatial.hpp"

namespace go2 {

/// In the odometry frame.
struct FootMotion {
  Pose pose;
  Spatial velocity, acceleration;
};

struct SwingPath {
  Pose from, to;
  double crest_z = 0;  ///< Of the foot's centre, if it stood on the highest ground on its way.

  /// It rises before it goes over a step, and is past the step before it comes down. After `duration_s` it goes on
  /// down, to find the ground.
  FootMotion at(double time_s, double duration_s, double lift_m) const;
};
GO2_FIELDS(SwingPath, from, to, crest_z);

}  // namespace go2
