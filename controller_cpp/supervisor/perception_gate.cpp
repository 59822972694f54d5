#include "supervisor/perception_gate.hpp"

namespace go2 {
namespace {

// To be trusted again, the map must be better than it had to be to keep trust, and for a while.
constexpr double kFreshShareOfTimeout = 0.5, kCoverageFactor = 1.8, kProbationS = 0.5;

}  // namespace

void PerceptionGate::update(double now_s, const MapView& view, double bearing_rad) {
  coverage_ = coverage_ahead(view, bearing_rad);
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
