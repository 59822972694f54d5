// A lidar frame of fixed size, for sending to the viewer and to ROS.
#pragma once

#include <span>

#include "mapping/mapper.hpp"

namespace go2 {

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
GO2_FIELDS(Cloud, time_s, count, xyz);

}  // namespace go2
