#include "sim/robot_shape.hpp"

#include <string_view>

namespace go2 {
namespace {

/// No part of either robot is farther from its base.
constexpr double kRobotRadiusM = 1.0;

bool is_ground(int type) { return type == mjGEOM_PLANE || type == mjGEOM_HFIELD; }

}  // namespace

RobotShape::RobotShape(const mjModel* model, mjData* data, int base_body)
    : model_(model), data_(data), base_body_(base_body) {
  for (int geom = 0; geom < model->ngeom; ++geom) {
    if ((model->geom_contype[geom] | model->geom_conaffinity[geom]) == 0 || is_ground(model->geom_type[geom])) continue;
    (model->body_rootid[model->geom_bodyid[geom]] == base_body ? own_ : others_).push_back(geom);
  }
}

double RobotShape::least_distance_m(ptrdiff_t geom, const Vec3& point) const {
  const Vec3 offset = point - vec3_at(data_->geom_xpos + 3 * geom);
  const mjtNum* axes = data_->geom_xmat + 9 * geom;
  const mjtNum* box = model_->geom_aabb + 6 * geom;
  double squared = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double along_m = dot(offset, {axes[axis], axes[3 + axis], axes[6 + axis]});
    const double outside_m = std::max(std::abs(along_m - box[axis]) - box[3 + axis], 0.0);
    squared += outside_m * outside_m;
  }
  return std::sqrt(squared);
}

std::optional<Gap> RobotShape::gap_to(int geom, double most_m) const {
  const Vec3 base = vec3_at(data_->xpos + 3 * base_body_);
  if (least_distance_m(geom, base) > most_m + kRobotRadiusM) return std::nullopt;
  std::optional<Gap> gap;
  for (const int own : own_) {
    if (least_distance_m(geom, vec3_at(data_->geom_xpos + ptrdiff_t{3} * own)) - model_->geom_rbound[own] > most_m)
      continue;
    std::array<mjtNum, 6> ends{};
    const double width_m = mj_geomDistance(model_, data_, geom, own, most_m, ends.data());
    if (width_m >= most_m) continue;
    const Vec3 on_other = vec3_at(ends.data());
    const Vec3 across = (width_m > 0 ? vec3_at(ends.data() + 3) : base) - on_other;
    gap = {std::max(width_m, 0.0), on_other, across * (1 / std::max(norm(across), mjMINVAL))};
    if (width_m <= 0) break;
    most_m = width_m;
  }
  return gap;
}

bool RobotShape::towers(int geom) const {
  const ptrdiff_t id = geom;
  if (is_ground(model_->geom_type[id])) return false;
  const mjtNum* up = data_->geom_xmat + 9 * id + 6;
  const mjtNum* box = model_->geom_aabb + 6 * id;
  double top_z = data_->geom_xpos[3 * id + 2];
  for (int axis = 0; axis < 3; ++axis) top_z += up[axis] * box[axis] + std::abs(up[axis]) * box[3 + axis];
  return top_z > data_->xpos[3 * base_body_ + 2];
}

bool RobotShape::is_person(int geom) const {
  return std::string_view(model_->names + model_->name_bodyadr[model_->geom_bodyid[geom]]).starts_with("person/");
}

}  // namespace go2
