#include "supervisor/underfoot.hpp"

namespace go2 {
namespace {

constexpr double kSurveyPeriodS = 0.1, kShoveNoticedS = 0.4;
/// Feet that differ this much in height stand on stairs, or on a slope of about 18 degrees.
constexpr double kUnevenM = 0.12, kSpanSmoothingS = 0.4;
/// Beyond this tilt the robot is falling, and its feet say nothing of the ground.
constexpr double kFallingRad = radians(50);
/// A robot that has come to rest on its belly, and this level, lies on no stairs. Someone may have carried it there.
constexpr double kLyingLevelRad = radians(6), kStillTurnRate = 0.1, kSettledS = 0.5;
constexpr double kCarriedTurnRate = 0.3;

}  // namespace

void GroundMemory::survey(double dt_s, const Odometry& odometry, const MapView* map) {
  now_.span_m += (height_span_m(odometry.soles) - now_.span_m) * dt_s / kSpanSmoothingS;
  unsurveyed_s_ += dt_s;
  if (map != nullptr && unsurveyed_s_ >= kSurveyPeriodS) {
    unsurveyed_s_ = 0;
    now_.around = look_around(*map, odometry.soles);
  }
  unkept_s_ += dt_s;
  if (unkept_s_ < kShoveNoticedS) return;
  unkept_s_ = 0;
  earlier_ = lately_;
  lately_ = now_;
}

void GroundMemory::stand(double dt_s, const Odometry& odometry, const MapView* map, bool shoved) {
  if (!on_its_feet_) *this = {};
  on_its_feet_ = true;
  // A shove throws the odometry's height off, which puts steps into a level floor. It is noticed only a moment later.
  if (shoved) {
    lately_ = earlier_;
    now_ = earlier_;
  } else if (odometry.pose.orientation.tilt() < kFallingRad) {
    survey(dt_s, odometry, map);
  }
  // From a harness the whole floor looks like a pit.
  if (odometry.footing == Footing::lifted) now_.around.found_pit = {};
  if (now_.span_m > kUnevenM) {
    underfoot_ = Underfoot::uneven;
  } else {
    underfoot_ = now_.around.edge_within_a_roll(odometry.pose.position) ? Underfoot::beside_an_edge : Underfoot::level;
  }
}

void GroundMemory::lie(double dt_s, const Odometry& odometry, const RobotState& state) {
  on_its_feet_ = false;
  const double tilt_rad = odometry.pose.orientation.tilt();
  carried_ = carried_ || (has_settled_ && norm(state.gyro) > kCarriedTurnRate);
  settled_s_ = norm(state.gyro) < kStillTurnRate ? settled_s_ + dt_s : 0;
  has_settled_ = has_settled_ || settled_s_ > kSettledS;
  // A robot that is damped in mid-stride slumps a good way forward, and may then lie level with its feet at a brink.
  if (!carried_ && tilt_rad < kFallingRad && now_.around.pit_within_a_stance(odometry.pose.position)) {
    underfoot_ = Underfoot::uneven;
  } else if (underfoot_ == Underfoot::uneven && tilt_rad < kLyingLevelRad && settled_s_ > kSettledS) {
    underfoot_ = Underfoot::beside_an_edge;
  }
}

}  // namespace go2
