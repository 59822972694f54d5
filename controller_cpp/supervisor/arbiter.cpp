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
  if (now.ran_away && now.rescue.fit) return {Seat::rescue, Limit::rescued};
  const bool misses_map = misses_its_map(now.walk, now.map);
  if (now.fallback.fit && (misses_map || !now.walk.fit)) return {Seat::fallback, Limit::degraded};
  return {Seat::walk, misses_map ? without_map(now.map) : Limit::none};
}

Limit reason_to_stand_still(const Circumstances& now) {
  if (!now.walking) return Limit::not_walking;
  if (now.lifted) return Limit::lifted;
  if (now.remote_lost) return Limit::remote_lost;
  if (now.halted) return Limit::halted;
  return now.switching ? Limit::switching : Limit::none;
}

Limit limit_for(Finding barrier) {
  if (barrier == Finding::too_high) return Limit::obstacle;
  return barrier == Finding::too_wide ? Limit::gap : Limit::ledge;
}

/// A person is slowed from this far before ground that has not been seen.
constexpr double kGropingFromM = 0.1;
/// A damaged robot stops late, and creeps where it should stand.
constexpr double kLameMarginM = 0.25;

}  // namespace

Ruling arbitrate(const Circumstances& now) {
  const Ruling chosen = choose_driver(now);
  const Limit stop = reason_to_stand_still(now);
  return {chosen.driver, stop == Limit::none ? chosen.limit : stop};
}

Leeway leeway_for(const Ahead& ahead, const GroundRules& rules) {
  Leeway leeway{.level_m = ahead.level_m, .stops_at_drops = rules.within_abilities};
  const auto stop_within = [&](double room_m, Limit cause) {
    if (room_m >= leeway.room_m) return;
    leeway.room_m = room_m;
    leeway.stop = cause;
  };
  if (rules.within_abilities) {
    const double margin_m = rules.damaged ? kLameMarginM : 0;
    stop_within(ahead.barrier_room_m - margin_m, limit_for(ahead.barrier));
    leeway.backs_off = rules.damaged && ahead.barrier_room_m < margin_m / 2;
    // With no new map, a nearer look would never come.
    if (rules.map_fresh) stop_within(std::min(ahead.brink_room_m, ahead.void_room_m), Limit::ledge);
  }
  if (rules.seen_ground_only && rules.source == Source::navigation) stop_within(ahead.unseen_room_m, Limit::unseen);
  leeway.groping = rules.seen_ground_only && is_a_person(rules.source) && ahead.unseen_room_m < kGropingFromM;
  if (rules.blocked) stop_within(-HUGE_VAL, Limit::blocked);
  return leeway;
}

}  // namespace go2
