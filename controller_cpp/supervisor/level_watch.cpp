#include "supervisor/level_watch.hpp"

namespace go2 {
namespace {

constexpr double kLevelWatchPeriodS = 0.04;
/// Longer than the way over a tread, so that the robot does not sink between two steps.
constexpr double kStaysUnevenS = 1.2;
constexpr double kSolesApartM = 0.055;
constexpr Abilities kCrouched{.step_m = 0.07, .drop_m = 0.07, .gap_m = 0.1};
constexpr double kLeastWarningM = 0.1, kWarningS = 0.6;
/// An edge that is this near a barrier is that barrier, at which the robot stops anyway.
constexpr double kSameEdgeM = 0.2;

bool nears_a_step(const MapView& map, const Soles& soles, const Twist& command, const Ahead& ahead) {
  const double speed = std::hypot(command.vx, command.vy);
  if (speed == 0) return false;
  const Ahead crouched = look_ahead(map, soles, std::atan2(command.vy, command.vx), kCrouched);
  const double room_m = std::min(crouched.barrier_room_m, crouched.brink_room_m);
  return room_m < kLeastWarningM + kWarningS * speed && room_m + kSameEdgeM < ahead.barrier_room_m;
}

}  // namespace

void LevelWatch::update(double dt_s, const Odometry& odometry, const Twist& command, const MapView* map,
                        const Ahead& ahead) {
  uneven_for_s_ = std::max(uneven_for_s_ - dt_s, 0.0);
  unlooked_s_ += dt_s;
  if (unlooked_s_ < kLevelWatchPeriodS) return;
  unlooked_s_ = 0;
  const bool on_a_step = height_span_m(odometry.soles) > kSolesApartM;
  if (on_a_step || (map != nullptr && nears_a_step(*map, odometry.soles, command, ahead)))
    uneven_for_s_ = kStaysUnevenS;
}

}  // namespace go2
