#include "supervisor/lookout.hpp"

namespace go2 {
namespace {

constexpr double kLookPeriodS = 0.02;
constexpr double kMinTravelSpeed = 0.03;
/// After this long a walk with no new map, the odometry may have moved an edge by half a foot's margin.
constexpr double kRememberedForM = 5;

}  // namespace

void Lookout::take(double now_s, const Grid& grid) {
  grid_ = grid;
  grid_time_s_ = now_s - grid.age_s;
  walked_since_m_ = 0;
}

void Lookout::forget() {
  grid_.cells.fill({});
  grid_time_s_ = -HUGE_VAL;
}

MapView Lookout::view(double now_s, const Odometry& odometry) const {
  return {&grid_, now_s - grid_time_s_, odometry.pose, odometry.ground_z};
}

void Lookout::update(double now_s, const Odometry& odometry, const Twist& wish, const Abilities& abilities) {
  if (now_s + kTimeSlackS < looked_s_ + kLookPeriodS) return;
  looked_s_ = now_s;
  const double speed = norm(odometry.velocity);
  if (speed > kMinTravelSpeed) walked_since_m_ += speed * kLookPeriodS;
  if (walked_since_m_ > kRememberedForM && gate_.state() == MapState::stale) {
    grid_.cells.fill({});
    walked_since_m_ = 0;
  }
  const double wished_rad = std::atan2(wish.vy, wish.vx);
  if (std::hypot(wish.vx, wish.vy) > kMinTravelSpeed) bearing_rad_ = wished_rad;
  const MapView map = view(now_s, odometry);
  gate_.update(now_s, map, bearing_rad_);
  // However slow the wish, it must not creep over a brink.
  const bool travels = wish.vx != 0 || wish.vy != 0;
  ahead_ = look_ahead(map, odometry.soles, travels ? wished_rad : bearing_rad_, abilities);
}

}  // namespace go2
