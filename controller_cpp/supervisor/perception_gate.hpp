// Judges whether the map is good enough to walk on.
#pragma once

#include "common/settings.hpp"
#include "mapping/window.hpp"

namespace go2 {

enum class MapState : uint8_t { unused = 0, good = 1, stale = 2, unseen = 3 };
GO2_NAMES(MapState, unused, good, stale, unseen);

class PerceptionGate {
 public:
  explicit PerceptionGate(const CoreSettings& settings) : settings_(settings) {}

  /// `bearing_rad` is the direction of travel, from the heading.
  void update(double now_s, const MapView& view, double bearing_rad);
  MapState state() const { return state_; }
  double coverage() const { return coverage_; }
  void each_state(auto& visit) { visit(state_, coverage_, doubted_s_); }

 private:
  CoreSettings settings_;
  MapState state_ = MapState::stale;
  double coverage_ = 0;
  double doubted_s_ = -HUGE_VAL;
};

}  // namespace go2
