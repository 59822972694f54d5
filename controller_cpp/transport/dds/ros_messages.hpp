// Reads the ROS messages that feed the map. Each throws `std::invalid_argument`, naming what is wrong.
#pragma once

#include <span>

#include "mapping/measurements.hpp"
#include "transport/dds/unitree_go.hpp"

namespace go2::sdk2 {

inline constexpr const char* kCloudTopic = "rt/utlidar/cloud";

/// By its table of fields. Without a `time`, all points count as taken at the stamp.
RawCloud decode(const PointCloud2_& message);
StampedPose decode(const Odometry_& message);
/// The layers `elevation`, and `upper_bound` and `time` if it has them, as elevation_mapping_cupy publishes them.
ElevationImage decode(const GridMap_& message);

inline std::string text(const char* characters) { return characters != nullptr ? characters : ""; }

template <class Sequence>
auto elements(const Sequence& sequence) {
  return std::span(sequence._buffer, sequence._length);
}

/// A sequence that borrows `values`, for writing.
template <class Sequence, class Values>
Sequence lend(Values& values) {
  const auto size = static_cast<uint32_t>(values.size());
  return {size, size, values.data(), false};
}

/// A cloud in the L1's own layout.
class CloudMessage {
 public:
  explicit CloudMessage(const RawCloud& cloud);
  CloudMessage(const CloudMessage&) = delete;
  CloudMessage& operator=(const CloudMessage&) = delete;

  PointCloud2_ message{};

 private:
  std::array<std::string, 7> names_{"x", "y", "z", "intensity", "ring", "time", "utlidar_lidar"};
  std::vector<PointField_> fields_;
  std::vector<uint8_t> data_;
};

}  // namespace go2::sdk2
