// What the map says about where a foot can go. It knows nothing without a map, or where the lidar has not seen.
#pragma once

#include <optional>

#include "mapping/window.hpp"

namespace go2 {

/// A leg of two equal links whose knee points back, as it will be when its foot lands.
struct LandingLeg {
  Vec3 hip;
  Vec3 travel;  ///< Of the hip, until the foot lifts again.
  Quat heading;
  double link_m = 0, foot_radius_m = 0;
};

/// A robot walks over a lower step as if it were not there.
inline constexpr double kLowestStepM = 0.045;

class Terrain {
 public:
  /// Call at every step. The grid must outlast the step, and may be null.
  void see(const Grid* grid) { grid_ = grid; }
  /// A sole stands here, which shows by how much the map is too low.
  void feel(const Vec3& sole);
  void reset() { too_low_m_ = 0; }

  std::optional<double> height(const Vec3& at) const;
  /// The nearest place to `wanted` that is clear of edges. It keeps to the `last` choice, unless another is better.
  Vec3 safe_place(const Vec3& wanted, const LandingLeg& leg, const Vec3& last) const;
  /// The highest ground that a foot passes on its way.
  double crest_z(const Vec3& from, const Vec3& to) const;
  /// The highest step on the way.
  double step_m(const Vec3& from, const Vec3& to) const;

  void each_state(auto& visit) { visit(too_low_m_); }

 private:
  GridCell cell(const Vec3& at) const { return grid_ != nullptr ? grid_->at(at.x, at.y) : GridCell{}; }
  double edge_risk(const Vec3& at, const Quat& heading) const;
  double leg_risk(const Vec3& at, const LandingLeg& leg) const;

  const Grid* grid_ = nullptr;
  double too_low_m_ = 0;
};

}  // namespace go2
