// Samples the grid around the robot, aligned with its heading and relative to its base's height.
#pragma once

#include <span>
#include <vector>

#include "mapping/grid.hpp"

namespace go2 {

enum class Layer : uint8_t {
  mean = 0,
  top = 1,
  unknown = 2,      ///< 1 where no point has landed, else 0.
  upper_bound = 3,  ///< The mean where measured, else the lowest ray that passed over.
  age = 4,          ///< Seconds; endless where nothing is known.
  filled = 5,       ///< The mean, with unknown cells guessed, for policies that never saw one.
};
GO2_NAMES(Layer, mean, top, unknown, upper_bound, age, filled);

/// Its value is `clip(scale * layer + offset)`, or 0 where a height is unknown.
struct MapChannel {
  Layer layer = Layer::mean;
  double scale = 1, offset = 0;
  Interval clip;
};
GO2_FIELDS(MapChannel, layer, scale, offset, clip);

struct MapLayout {
  int cells_x = 0, cells_y = 0;
  double cell_m = 0;
  double centre_x_m = 0, centre_y_m = 0;
  bool x_fastest = true;
  bool channels_last = false;
  std::vector<MapChannel> channels;

  size_t size() const { return channels.size() * cells_x * cells_y; }
};
GO2_FIELDS(MapLayout, cells_x, cells_y, cell_m, centre_x_m, centre_y_m, x_fastest, channels_last, channels);

/// A grid as the robot sees it now.
struct MapView {
  const Grid* grid = nullptr;
  double age_s = 0;  ///< Of the grid's newest measurement.
  Pose base;
  double ground_z = 0;  ///< Under the feet: the guess for cells far from any measurement.
};

void sample_window(const MapLayout& layout, const MapView& view, std::span<float> out);

/// The share of the next steps' ground that the map says something about. `bearing_rad` is the
/// direction of travel, from the heading.
double coverage_ahead(const MapView& view, double bearing_rad);

}  // namespace go2
