// How near the simulated robot is to the things around it.
#pragma once

#include <mujoco/mujoco.h>

#include <optional>
#include <vector>

#include "common/math.hpp"

namespace go2 {

struct Gap {
  double width_m = 0;  ///< Zero where they touch.
  Vec3 on_other;
  Vec3 toward_robot;  ///< A unit vector.
};

class RobotShape {
 public:
  RobotShape(const mjModel* model, mjData* data, int base_body);

  /// To the nearest part of the robot or of its payload. Nothing, if that is not within `most_m`.
  std::optional<Gap> gap_to(int geom, double most_m) const;
  /// The scene's solid geoms, without its planes and height fields, which are ground.
  const std::vector<int>& others() const { return others_; }
  /// Whether one of those reaches higher than the robot's base, so that it is no step.
  bool towers(int geom) const;
  bool is_person(int geom) const;

 private:
  /// To the geom's bounding box.
  double least_distance_m(ptrdiff_t geom, const Vec3& point) const;

  const mjModel* model_;
  mjData* data_;
  ptrdiff_t base_body_;
  std::vector<int> own_, others_;
};

}  // namespace go2
