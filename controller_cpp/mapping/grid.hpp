// The elevation grid that the mapper sends to the core, in the core's odometry frame.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "common/math.hpp"

namespace go2 {

inline int16_t millimetres(double metres) {
  return static_cast<int16_t>(std::lround(std::clamp(metres * 1e3, -30000.0, 30000.0)));
}

struct GridCell {
  static constexpr int16_t kUnknown = std::numeric_limits<int16_t>::min();

  // Millimetres above the grid's origin.
  int16_t mean_mm = kUnknown, top_mm = kUnknown;
  int16_t bound_mm = kUnknown;                             ///< Where nothing was hit: the lowest ray that passed over.
  uint16_t age_ms = std::numeric_limits<uint16_t>::max();  ///< Before the grid's newest measurement.

  bool measured() const { return mean_mm != kUnknown; }
  bool informed() const { return measured() || bound_mm != kUnknown; }
};
GO2_FIELDS(GridCell, mean_mm, top_mm, bound_mm, age_ms);

struct Grid {
  /// 3.2 m square: a policy's window stays inside it through a short outage.
  static constexpr int kSide = 64;
  static constexpr double kCellM = 0.05;

  Vec3 origin;       ///< The corner with the least x and y.
  double age_s = 0;  ///< Of the newest measurement, when the grid was handed over.
  std::array<GridCell, static_cast<size_t>(kSide) * kSide> cells{};  ///< x varies fastest.

  bool valid() const { return finite(origin) && age_s >= 0 && std::isfinite(age_s); }

  GridCell at(double x, double y) const {
    const double column = (x - origin.x) * (1 / kCellM);
    const double row = (y - origin.y) * (1 / kCellM);
    const bool inside = column >= 0 && column < kSide && row >= 0 && row < kSide;
    return inside ? cells[static_cast<int>(row) * kSide + static_cast<int>(column)] : GridCell{};
  }
  double height(int16_t millimetres) const { return origin.z + millimetres * 1e-3; }
};
GO2_FIELDS(Grid, origin, age_s, cells);

}  // namespace go2
