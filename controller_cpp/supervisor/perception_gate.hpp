// Judges whether the map is good enough to walk on.
#pragma once

#include "mapping/window.hpp"
#include "supervisor/commands.hpp"

namespace go2 {

enum class MapState : uint8_t { unused = 0, good = 1, stale = 2, unseen = 3 };
GO2_NAMES(MapState, unused, good, stale, unseen);

class PerceptionGate {
 public:
  PerceptionGate(const CoreSettings& settings, bool seeks_level) : settings_(settings), seeks_level_(seeks_level) {}

  /// `wish` is where the robot is asked to go, even while it is not allowed to.
  void update(double now_s, const MapView& view, const Twist& wish);
  MapState state() const { return state_; }
  double coverage() const { return coverage_; }
  const Outlook& outlook() const { return outlook_; }
  void each_state(auto& visit) { visit(state_, coverage_, outlook_, bearing_rad_, doubted_s_); }

 private:
  CoreSettings settings_;
  bool seeks_level_;
  MapState state_ = MapState::stale;
  Outlook outlook_;
  double coverage_ = 0, bearing_rad_ = 0;
  double doubted_s_ = -HUGE_VAL;
};

}  // namespace go2
