#include "supervisor/lookout.hpp"

namespace go2 {
namespace {

constexpr double kLookPeriodS = 0.02;
constexpr double kMinTravelSpeed = 0.03;
/// After this long a walk with no new map, the odometry may have moved an edge by half a foot's margin.
constexpr double kRememberedForM = 5;
constexpr double kAtTheWallM = 0.05, kWallLingersS = 1, kSameHeadingCos = 0.9;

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
  const double way_rad = travels ? wished_rad : bearing_rad_;
  ahead_ = look_ahead(map, odometry.soles, way_rad, abilities);
  remember_a_wall(now_s, odometry.pose.orientation.yaw() + way_rad);
}

/// From close by, the lidar reaches the top of a low wall or a rail only now and then.
void Lookout::remember_a_wall(double now_s, double heading_rad) {
  if (ahead_.barrier == Finding::too_high && ahead_.barrier_room_m < kAtTheWallM) {
    wall_seen_s_ = now_s;
    wall_heading_rad_ = heading_rad;
  } else if (now_s < wall_seen_s_ + kWallLingersS && std::cos(heading_rad - wall_heading_rad_) > kSameHeadingCos) {
    ahead_.barrier = Finding::too_high;
    ahead_.barrier_room_m = 0;
  }
}

}  // namespace go2
