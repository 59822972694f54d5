#include "supervisor/underfoot.hpp"

namespace go2 {
namespace {

constexpr double kSurveyPeriodS = 0.1;
/// Feet that differ this much in height stand on stairs, or on a slope of about 18 degrees.
constexpr double kUnevenM = 0.12, kSpanSmoothingS = 0.4;
/// Beyond this tilt the robot is falling, and its feet say nothing of the ground.
constexpr double kFallingRad = radians(50);
/// A robot that has come to rest on its belly, and this level, lies on no stairs. Someone may have carried it there.
constexpr double kLyingLevelRad = radians(6), kStillTurnRate = 0.1, kSettledS = 0.5;

}  // namespace

void GroundMemory::stand(double dt_s, const Odometry& odometry, const MapView* map, bool shoved) {
  if (down_s_ > 0) *this = {};
  down_s_ = 0;
  unsurveyed_s_ += dt_s;
  // A shove throws the odometry's height off, which puts steps into the map of a level floor.
  if (!shoved && odometry.pose.orientation.tilt() < kFallingRad) {
    span_m_ += (height_span_m(odometry.soles) - span_m_) * dt_s / kSpanSmoothingS;
    if (map != nullptr && unsurveyed_s_ >= kSurveyPeriodS) {
      unsurveyed_s_ = 0;
      around_ = look_around(*map, odometry.soles);
    }
  }
  if (span_m_ > kUnevenM) {
    underfoot_ = Underfoot::uneven;
  } else {
    underfoot_ = around_.edge_within_a_roll(odometry.pose.position) ? Underfoot::beside_an_edge : Underfoot::level;
  }
}

void GroundMemory::lie(double dt_s, const Odometry& odometry, const RobotState& state) {
  down_s_ += dt_s;
  const bool lies_level = odometry.pose.orientation.tilt() < kLyingLevelRad && norm(state.gyro) < kStillTurnRate;
  settled_s_ = lies_level ? settled_s_ + dt_s : 0;
  if (underfoot_ == Underfoot::uneven && settled_s_ > kSettledS) underfoot_ = Underfoot::beside_an_edge;
}

}  // namespace go2
