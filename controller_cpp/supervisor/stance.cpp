#include "supervisor/stance.hpp"

namespace go2 {
namespace {

constexpr double kSoleErrorM = 0.01;
constexpr double kLeastAsideM = 0.06;

/// The robot may leave either up or down.
double highest_edge_m(const Abilities& abilities) { return std::min(abilities.step_m, abilities.drop_m); }

/// Between soles that are next to each other in height. It may be two steps, or a slope.
double greatest_rise_m(const Soles& soles) {
  std::array<double, kMaxFeet> heights_m{};
  std::ranges::transform(soles, heights_m.begin(), [](const Vec3& sole) { return sole.z; });
  std::ranges::sort(heights_m);
  double rise_m = 0;
  for (size_t i = 1; i < soles.size(); ++i) rise_m = std::max(rise_m, heights_m[i] - heights_m[i - 1]);
  return rise_m;
}

/// Follows a lane from each trailing foot as far as the leading one.
bool barred_toward(double heading_rad, const Abilities& abilities, const Soles& soles, const MapView& map) {
  const Quat travel = Quat::from_yaw(heading_rad);
  Soles offsets = soles;
  for (Vec3& offset : offsets) offset = travel.unrotate(offset - map.base.position);
  const double leading_m = std::ranges::max(offsets, {}, &Vec3::x).x;
  int barred = 0;
  for (size_t i = 0; i < soles.size(); ++i) {
    if (offsets[i].x >= 0) continue;
    const Lane lane = follow_lane(map, heading_rad, offsets[i].y, {soles[i].z, offsets[i].x}, abilities);
    barred += lane.barrier_m < leading_m ? 1 : 0;
  }
  // One lane alone may have met a stray point of a leg.
  return barred > 1;
}

bool straddles_a_barrier(const Abilities& abilities, const Soles& soles, const MapView& map) {
  const double yaw_rad = map.base.orientation.yaw();
  return barred_toward(yaw_rad, abilities, soles, map) || barred_toward(yaw_rad + kPi, abilities, soles, map);
}

}  // namespace

bool can_take_the_stance(const Abilities& next, const Abilities& present, const Soles& soles, const MapView* map) {
  const bool steps_less = highest_edge_m(next) < highest_edge_m(present);
  if (steps_less && greatest_rise_m(soles) > highest_edge_m(next) + kSoleErrorM) return false;
  const bool less_able = steps_less || next.gap_m < present.gap_m;
  return !less_able || map == nullptr || !straddles_a_barrier(next, soles, *map);
}

bool stands_wide(const Soles& soles, const Pose& base) {
  const Quat heading = Quat::from_yaw(base.orientation.yaw());
  // The trunk may lean, over feet that are under its belly or over one side's feet.
  const auto aside = [&](const Vec3& sole) {
    const Vec3 offset = sole - base.position;
    return std::min(std::abs(heading.unrotate(offset).y), std::abs(base.orientation.unrotate(offset).y)) > kLeastAsideM;
  };
  return std::ranges::all_of(soles, aside);
}

}  // namespace go2
