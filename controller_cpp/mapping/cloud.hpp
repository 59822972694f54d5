// A lidar frame of fixed size, for sending to the viewer and to ROS.
#pragma once

#include <span>

#include "mapping/mapper.hpp"
#include "mapping/measurements.hpp"

namespace go2 {

/// One lidar frame, from the map process. Points are in the frame of mounting A, as it was at `time_s`.
struct Cloud {
  static constexpr size_t kCapacity = 2600, kMostParts = 32;

  /// The points up to `end` were taken at `time_s`, when the lidar was at `lidar` in the cloud's frame.
  struct Part {
    uint32_t end = 0;
    double time_s = 0;
    Pose lidar;
  };

  double time_s = 0;
  uint32_t count = 0;
  std::array<float, 3 * kCapacity> xyz{};
  std::array<uint8_t, kCapacity> intensity{};
  std::array<Part, kMostParts> parts{};

  bool valid() const { return count <= kCapacity; }
  /// As many of the points as fit, seen from the last sweep's pose.
  static Cloud of(std::span<const Sweep> sweeps);
  /// As the lidar sends it: each point as it was seen at its own time.
  RawCloud raw() const;
};
GO2_FIELDS(Cloud::Part, end, time_s, lidar);
GO2_FIELDS(Cloud, time_s, count, xyz, intensity, parts);

}  // namespace go2
