// Fuses lidar points into an elevation grid that follows the robot.
#pragma once

#include <optional>
#include <vector>

#include "mapping/column.hpp"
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

/// The top of a Go2's trunk, above its base's origin.
inline constexpr double kBackM = 0.06;

/// What hangs over the ground is left out of the grid if the robot passes under it as it now stands, and is else a
/// wall.
class Mapper {
 public:
  /// `payload_top_m` is above the base's origin.
  explicit Mapper(double payload_top_m = 0) : top_m_(std::max(payload_top_m, kBackM)) {}

  /// A fallen robot keeps the map from before its fall, and begins a new one once it is upright.
  void integrate(const Sweep& sweep);
  /// The cells around the latest sweep's pose.
  void fill(double now_s, Grid& grid) const;

 private:
  static constexpr int kSide = 128;  // a power of two, so that indices wrap with a mask

  static size_t slot(int32_t ix, int32_t iy) { return (iy & (kSide - 1)) * kSide + (ix & (kSide - 1)); }
  Column& claim(const Vec3& point);
  /// Null where nothing is known.
  const Column* find(int32_t ix, int32_t iy) const;
  /// How far the sweep's points lie above the level ground that is already mapped.
  double height_mismatch() const;
  void follow_stance(const Sweep& sweep, double elapsed_s);
  void add_ray(const Vec3& to);
  float time_s() const { return static_cast<float>(newest_s_ - first_s_.value_or(0)); }
  float scanned_s() const { return static_cast<float>(scanned_s_); }
  /// Forgets what the ray at `point` shows to have gone.
  void look_past(Column& cell, const Vec3& point);
  bool in_view(const Vec3& point) const;
  bool hit_beside(const Column& cell, const Interval& heights) const;
  void forget_body(Column& cell);
  bool is_a_tread(const Column& cell) const;
  GridCell shown(const Column& cell) const;

  std::vector<Column> cells_ = std::vector<Column>(static_cast<size_t>(kSide) * kSide);
  std::vector<Vec3> hits_;
  /// Leg odometry loses a little height at every step, as the feet sink in. Cells keep heights
  /// without that drift, so that old and new ones agree.
  double height_drift_m_ = 0;
  Vec3 centre_;
  Vec3 eye_, gaze_;  ///< The lidar sees the half of the world that lies in this direction from there.
  double top_m_;
  double legs_m_ = 0, tilt_m_ = 0;  ///< How high the base has lately been, and the higher end of the trunk over that.
  double scanned_s_ = 0;            ///< A clock that stops while no points come.
  std::optional<double> first_s_;
  double newest_s_ = 0;
  bool fallen_ = false;
};

}  // namespace go2
