// What other programs measure for the map, on their own clocks and in their own frames.
#pragma once

#include <string>
#include <vector>

#include "common/math.hpp"

namespace go2 {

/// A cloud as the lidar sends it: skewed by the robot's motion, in the lidar's frame.
struct RawCloud {
  struct Point {
    Vec3 position;
    double after_s = 0;  ///< Since the stamp.
    double intensity = 0;
  };
  double stamp_s = 0;
  std::vector<Point> points;

  double duration_s() const { return points.empty() ? 0 : std::ranges::max(points, {}, &Point::after_s).after_s; }
};

struct StampedPose {
  double stamp_s = 0;
  std::string frame, child_frame;
  Pose pose;
};

/// An elevation map whose cell (0, 0) has the least x and y. x varies fastest, and NaN is unknown.
struct ElevationImage {
  double stamp_s = 0;
  std::string frame;
  double cell_m = 1, first_x = 0, first_y = 0;
  size_t cells_x = 0, cells_y = 0;
  std::vector<float> elevation, upper_bound, age_s;  ///< The last two may be empty.
};

}  // namespace go2
