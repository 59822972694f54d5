// Fuses lidar points into an elevation grid that follows the robot.
#pragma once

#include <vector>

#include "mapping/grid.hpp"
#include "robots/state.hpp"

namespace go2 {

/// Keeps cell indices within 32 bits.
inline constexpr double kMaxPositionM = 1e6;

/// The mapper is given no point from farther away.
inline constexpr double kMappedRangeM = 4;

struct Echo {
  Vec3 position;
  double intensity = 0;  ///< From 0 to 255.
};

/// Points taken at about one moment, with where the robot believed itself to be.
struct Sweep {
  double time_s = 0;
  Pose base;
  Joints q{};
  Vec3 origin;                 ///< Of the rays, in the base frame.
  std::vector<Vec3> points;    ///< In the base frame. Hits on the robot's own legs may be among them.
  std::vector<Echo> echoes{};  ///< Those and the far ones, for whoever watches.
};

class Mapper {
 public:
  /// A fallen robot keeps the map from before its fall, and begins a new one once it is upright.
  void integrate(const Sweep& sweep);
  /// The cells around the latest sweep's pose.
  void fill(double now_s, Grid& grid) const;

 private:
  struct Cell {
    int32_t ix = INT32_MIN, iy = INT32_MIN;  ///< Which cell of the plane this slot holds.
    float mean = 0, top = 0, weight = 0;
    float bound = HUGE_VALF;
    double time_s = 0;
  };
  static constexpr int kSide = 128;  // a power of two, so that indices wrap with a mask

  static size_t slot(int32_t ix, int32_t iy) { return (iy & (kSide - 1)) * kSide + (ix & (kSide - 1)); }
  Cell& claim(const Vec3& point);
  /// How far the sweep's points lie above the level ground that is already mapped.
  double height_mismatch() const;
  void add_hit(const Vec3& point, double time_s);
  void add_ray(const Vec3& from, const Vec3& to, double time_s);

  std::vector<Cell> cells_ = std::vector<Cell>(static_cast<size_t>(kSide) * kSide);
  std::vector<Vec3> hits_;
  /// Leg odometry loses a little height at every step, as the feet sink in. Cells keep heights
  /// without that drift, so that old and new ones agree.
  double height_drift_m_ = 0;
  Vec3 centre_;
  double newest_s_ = 0;
  bool fallen_ = false;
};

}  // namespace go2
