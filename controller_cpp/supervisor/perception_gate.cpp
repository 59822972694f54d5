#include "supervisor/perception_gate.hpp"

#include "mapping/way.hpp"

namespace go2 {
namespace {

// To be trusted again, the map must be better than it had to be to keep trust, and for a while.
constexpr double kFreshShareOfTimeout = 0.5, kCoverageFactor = 1.8, kProbationS = 0.5;
constexpr double kMinTravelSpeed = 0.03;

}  // namespace

void PerceptionGate::update(double now_s, const MapView& view, const Twist& wish) {
  if (std::hypot(wish.vx, wish.vy) > kMinTravelSpeed) bearing_rad_ = std::atan2(wish.vy, wish.vx);
  coverage_ = coverage_ahead(view, bearing_rad_);
  if (seeks_level_) outlook_.level_m = level_ahead_m(view, bearing_rad_);
  if (settings_.ledge_stop) {
    // However slow the wish, it must not creep over the brink.
    outlook_.before_ledge_m = room_before_ledge_m(view, std::atan2(wish.vy, wish.vx), settings_.max_drop_height_m,
                                                  view.age_s <= settings_.map_timeout_s);
  }
  const bool trusted = state_ == MapState::good;
  if (view.age_s > settings_.map_timeout_s * (trusted ? 1 : kFreshShareOfTimeout)) {
    state_ = MapState::stale;
    doubted_s_ = now_s;
  } else if (coverage_ < settings_.min_map_coverage * (trusted ? 1 : kCoverageFactor)) {
    state_ = MapState::unseen;
    doubted_s_ = now_s;
  } else if (now_s - doubted_s_ > kProbationS) {
    state_ = MapState::good;
  }
}

}  // namespace go2
