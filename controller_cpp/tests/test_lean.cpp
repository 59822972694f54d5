#include "common/spatial.hpp"
#include "controllers/policy/lean.hpp"
#include "robots/go2/body/kinematics.hpp"
#include "tests/bench.hpp"

namespace go2::testing {
namespace {

constexpr Posture kCrouchedAndTilted{.height_m = -0.1, .roll_rad = 0.2, .pitch_rad = -0.15};

Vec3 force_on_the_foot(int leg, const MotorCommand& command, const Joints& q) {
  const Vec3 error_rad = of_leg(leg, command.q) - of_leg(leg, q);
  const Vec3 torque_nm = times(of_leg(leg, command.kp), error_rad);
  const LegKinematics kinematics(leg, q);
  const auto along = [&](const Vec3& axis) { return dot(kinematics.load_per_torque(axis), torque_nm); };
  return {along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
}

}  // namespace

TEST_CASE("a foot's place gives back its joints' angles") {
  for (const Joints& q : {each_leg(0.3, 0.9, -1.5), each_leg(-0.5, 0.1, -2.5), each_leg(0, 1.6, -0.9)})
    for (int leg = 0; leg < kLegs; ++leg)
      CHECK(norm(angles_for(leg, LegKinematics(leg, q).foot) - of_leg(leg, q)) < 1e-9);
}

TEST_CASE("crouched legs give each foot the force that the policy asks of upright ones") {
  const Quat tilt = Quat::from_angles(kCrouchedAndTilted.roll_rad, kCrouchedAndTilted.pitch_rad, 0);
  const Situation real{.state = {.q = each_leg(0.1, 1.1, -2.3), .orientation = Quat::from_yaw(2) * tilt}};
  const Situation upright = seen_upright(real, kCrouchedAndTilted);
  CHECK(upright.state.orientation.tilt() < 1e-6);
  const MotorCommand asked{.q = kStanding, .kp = all_joints(30), .kd = all_joints(0.8)};
  const MotorCommand given = for_the_real_legs(asked, upright.state, real.state, kCrouchedAndTilted);
  for (int leg = 0; leg < kLegs; ++leg) {
    const Vec3 lowered_m =
        LegKinematics(leg, upright.state.q).foot - tilt.rotate(LegKinematics(leg, real.state.q).foot);
    const double inward_m = leg % 2 == 1 ? -0.05 : 0.05;
    CHECK(norm(lowered_m - Vec3{0, inward_m, -0.1}) < 1e-9);
    const Vec3 wanted_n = force_on_the_foot(leg, asked, upright.state.q);
    CHECK(norm(wanted_n) > 10);
    CHECK(norm(tilt.rotate(force_on_the_foot(leg, given, real.state.q)) - wanted_n) < 1e-6);
  }
}

TEST_CASE("legs in any pose get finite and bounded gains") {
  const MotorCommand asked{.q = kStanding, .kp = all_joints(30), .kd = all_joints(0.8)};
  for (const double hip : {-1.05, 0.0, 1.05})
    for (int thigh = -15; thigh <= 45; ++thigh)
      for (const double knee : {-2.72, -2.3, -1.8, -0.84}) {
        const Situation real{.state = {.q = each_leg(hip, 0.1 * thigh, knee)}};
        const RobotState upright = seen_upright(real, kCrouchedAndTilted).state;
        const MotorCommand given = for_the_real_legs(asked, upright, real.state, kCrouchedAndTilted);
        REQUIRE(all_finite(given.q));
        REQUIRE(all_finite(upright.dq));
        REQUIRE(std::ranges::max(given.kp) <= 90);
        REQUIRE(std::ranges::max(given.kd) <= 3);
      }
}

TEST_CASE("a lean comes back to exactly nothing") {
  Lean lean;
  for (int step = 0; step < 1000; ++step) lean.follow(kCrouchedAndTilted, Quat::from_angles(0.3, -0.2, 1));
  for (int step = 0; step < 500; ++step) lean.follow({}, {});
  CHECK(lean.follow({}, {}) == Posture{});
}

}  // namespace go2::testing
