#include "supervisor/arbiter.hpp"

namespace go2 {
namespace {

bool misses_its_map(const Candidate& candidate, MapState map) { return candidate.needs_map && map != MapState::good; }

/// For a controller that must go on with a map that is not trusted. Unseen ground only slows it, since the lidar sees
/// little behind the robot, and would see no more after a halt.
Limit without_map(MapState map) { return map == MapState::stale ? Limit::map_lost : Limit::degraded; }

Ruling choose_driver(const Circumstances& now) {
  if (now.damaged && now.limp.fit) {
    if (misses_its_map(now.limp, now.map)) return {Seat::limp, without_map(now.map)};
    return {Seat::limp, now.limp.is_walker ? Limit::none : Limit::limping};
  }
  const bool misses_map = misses_its_map(now.walk, now.map);
  if (now.fallback.fit && (misses_map || !now.walk.fit)) return {Seat::fallback, Limit::degraded};
  return {Seat::walk, misses_map ? without_map(now.map) : Limit::none};
}

Limit reason_to_stand_still(const Circumstances& now) {
  if (!now.walking) return Limit::not_walking;
  if (now.lifted) return Limit::lifted;
  if (now.halted) return Limit::halted;
  return now.remote_lost ? Limit::remote_lost : Limit::none;
}

}  // namespace

Ruling arbitrate(const Circumstances& now) {
  const Ruling chosen = choose_driver(now);
  const Limit stop = reason_to_stand_still(now);
  return {chosen.driver, stop == Limit::none ? chosen.limit : stop};
}

}  // namespace go2
