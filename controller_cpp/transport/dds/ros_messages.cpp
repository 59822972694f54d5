#include "transport/dds/ros_messages.hpp"

#include <cstring>
#include <optional>
#include <stdexcept>

namespace go2::sdk2 {
namespace {

constexpr uint8_t kUint16 = 4, kFloat32 = 7;
constexpr double kLongestCloudS = 0.5;
constexpr double kMostCellsPerSide = 4096;

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

double stamp_s(const auto& message) { return message.sec + message.nanosec * 1e-9; }

std::optional<uint32_t> offset_of(const PointCloud2_& message, const std::string& name, bool needed = true) {
  for (const PointField_& field : elements(message.fields)) {
    if (text(field.name) != name || (!needed && field.datatype != kFloat32)) continue;
    require(field.datatype == kFloat32, "the field '" + name + "' is not FLOAT32");
    require(uint64_t{field.offset} + sizeof(float) <= message.point_step,
            "the field '" + name + "' lies outside the point");
    return field.offset;
  }
  return std::nullopt;
}

/// Unrolls the circular buffer, which is stored by columns from the corner with the greatest x and y.
std::vector<float> layer(const GridMap_& message, const std::string& name, size_t rows, size_t columns) {
  const auto names = elements(message.layers);
  const size_t index = std::ranges::find(names, name, text) - names.begin();
  if (index == names.size()) return {};
  const Layer_& stored = message.data._buffer[index];
  const auto dimensions = elements(stored.dim);
  require(dimensions.size() == 2 && text(dimensions[0].label) == "column_index",
          "the layer '" + name + "' is not stored by columns");
  require(dimensions[0].size == columns && dimensions[1].size == rows &&
              stored.data._length == stored.data_offset + rows * columns,
          "the layer '" + name + "' does not have the map's size");
  std::vector<float> values(rows * columns);
  for (size_t y = 0; y < columns; ++y) {
    const size_t column = (columns - 1 - y + message.inner_start_index) % columns;
    for (size_t x = 0; x < rows; ++x)
      values[y * rows + x] =
          stored.data._buffer[stored.data_offset + column * rows + (rows - 1 - x + message.outer_start_index) % rows];
  }
  return values;
}

}  // namespace

RawCloud decode(const PointCloud2_& message) {
  require(!message.is_bigendian, "it is big-endian");
  const auto x = offset_of(message, "x");
  const auto y = offset_of(message, "y");
  const auto z = offset_of(message, "z");
  const auto time = offset_of(message, "time");
  const auto intensity = offset_of(message, "intensity", false);
  if (!x || !y || !z) throw std::invalid_argument("it lacks one of the fields x, y and z");
  const uint64_t row_bytes = uint64_t{message.width} * message.point_step;
  const uint64_t row_step = message.height > 1 ? message.row_step : row_bytes;
  require(row_bytes <= row_step && row_step * message.height <= message.data._length,
          "it holds fewer bytes than its points need");

  RawCloud cloud{stamp_s(message), {}};
  const uint64_t count = uint64_t{message.width} * message.height;
  cloud.points.reserve(count);
  for (uint64_t i = 0; i < count; ++i) {
    const uint8_t* point = message.data._buffer + i / message.width * row_step + i % message.width * message.point_step;
    const auto number = [&](uint32_t offset) {
      float value = 0;
      std::memcpy(&value, point + offset, sizeof value);
      return value;
    };
    const RawCloud::Point found{
        {number(*x), number(*y), number(*z)}, time ? number(*time) : 0, intensity ? number(*intensity) : 0};
    if (finite(found.position) && std::abs(found.after_s) <= kLongestCloudS) cloud.points.push_back(found);
  }
  return cloud;
}

StampedPose decode(const Odometry_& message) {
  const auto& [x, y, z, w] = message.orientation_xyzw;
  const Pose pose{vec3_at(message.position), {w, x, y, z}};
  require(finite(pose), "its pose is not finite, or its quaternion is not of unit length");
  return {stamp_s(message), text(message.frame_id), text(message.child_frame_id), pose};
}

ElevationImage decode(const GridMap_& message) {
  const double rows = std::round(message.length_x / message.resolution);
  const double columns = std::round(message.length_y / message.resolution);
  require(message.resolution > 0 && rows >= 1 && rows <= kMostCellsPerSide && columns >= 1 &&
              columns <= kMostCellsPerSide && finite(vec3_at(message.position)),
          "its resolution, size or position is impossible");
  require(message.layers._length == message.data._length, "it has not as many layers as names");
  ElevationImage image{stamp_s(message),
                       text(message.frame_id),
                       message.resolution,
                       message.position[0] - message.length_x / 2,
                       message.position[1] - message.length_y / 2,
                       static_cast<size_t>(rows),
                       static_cast<size_t>(columns)};
  image.elevation = layer(message, "elevation", image.cells_x, image.cells_y);
  image.upper_bound = layer(message, "upper_bound", image.cells_x, image.cells_y);
  image.age_s = layer(message, "time", image.cells_x, image.cells_y);
  require(!image.elevation.empty(), "it has no layer 'elevation'");
  return image;
}

CloudMessage::CloudMessage(const RawCloud& cloud) {
  constexpr std::array<uint32_t, 6> kOffsets{0, 4, 8, 16, 20, 24};
  for (size_t i = 0; i < kOffsets.size(); ++i)
    fields_.push_back({names_[i].data(), kOffsets[i], names_[i] == "ring" ? kUint16 : kFloat32, 1});
  using Stored = std::array<float, 8>;
  data_.resize(cloud.points.size() * sizeof(Stored));
  for (size_t i = 0; i < cloud.points.size(); ++i) {
    const auto& [p, after_s, intensity] = cloud.points[i];
    const Stored stored{static_cast<float>(p.x),       static_cast<float>(p.y),
                        static_cast<float>(p.z),       1,
                        static_cast<float>(intensity), 0,
                        static_cast<float>(after_s),   1};
    std::memcpy(&data_[i * sizeof stored], stored.data(), sizeof stored);
  }
  const double seconds = std::floor(cloud.stamp_s);
  message = {.sec = static_cast<int32_t>(seconds),
             .nanosec = static_cast<uint32_t>((cloud.stamp_s - seconds) * 1e9),
             .frame_id = names_.back().data(),
             .height = 1,
             .width = static_cast<uint32_t>(cloud.points.size()),
             .fields = lend<dds_sequence_PointField_>(fields_),
             .point_step = sizeof(Stored),
             .row_step = static_cast<uint32_t>(data_.size()),
             .data = lend<dds_sequence_octet>(data_),
             .is_dense = true};
}

}  // namespace go2::sdk2
