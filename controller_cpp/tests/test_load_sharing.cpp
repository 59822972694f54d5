#include "controllers/policy/load_sharing.hpp"
#include "robots/go2/body/kinematics.hpp"
#include "tests/bench.hpp"

namespace go2::testing {
namespace {

/// A rigid robot that stands mostly on one diagonal, and whose motors give what they are asked for.
struct Lopsided {
  Situation now{.state = {.q = kStanding}};
  Joints own_nm{}, added_nm{};
  LoadSharing sharing;

  Lopsided() {
    for (int j = 0; j < kJoints; ++j) {
      const double load_n = j / 3 == 0 || j / 3 == 3 ? 80 : 10;
      own_nm[j] = -LegKinematics(j / 3, kStanding).jacobian[j % 3].z * load_n;
    }
  }
  void pass(double duration_s) {
    for (int step = 0; step * kStepS < duration_s; ++step) {
      for (int j = 0; j < kJoints; ++j) now.state.torque[j] = own_nm[j] + added_nm[j];
      MotorCommand motors;
      sharing.step(now, motors);
      added_nm = motors.torque;
    }
  }
  double most_added_nm() const { return std::max(std::ranges::max(added_nm), -std::ranges::min(added_nm)); }
};

}  // namespace

TEST_CASE("shared load eases the busiest knee, and neither pushes nor turns the trunk") {
  Lopsided robot;
  robot.pass(10);
  CHECK(robot.now.state.torque[2] < 0.7 * robot.own_nm[2]);
  Vec3 sum_n;
  Vec3 moment_nm;
  for (int leg = 0; leg < kLegs; ++leg) {
    const LegKinematics kinematics(leg, kStanding);
    const auto along = [&](const Vec3& axis) {
      return dot(kinematics.load_per_torque(axis), of_leg(leg, robot.added_nm));
    };
    const Vec3 force_n{along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1})};
    sum_n += force_n;
    moment_nm += cross(kinematics.foot, force_n);
  }
  CHECK(norm(sum_n) < 1e-6);
  CHECK(norm(moment_nm) < 1e-6);
}

TEST_CASE("load is shared only while nothing moves") {
  Lopsided robot;
  robot.pass(5);
  REQUIRE(robot.most_added_nm() > 2);
  SUBCASE("a command") { robot.now.command.vx = 0.1; }
  SUBCASE("a knock") { robot.now.state.gyro.x = 1; }
  SUBCASE("a foot that creeps") { robot.now.state.q[1] += 0.05; }
  SUBCASE("a dead motor") { robot.now.damage.failed = only(4); }
  robot.pass(0.1);
  CHECK(robot.most_added_nm() < 0.1);
  robot.pass(3);
  CHECK(robot.most_added_nm() < 1e-3);
}

}  // namespace go2::testing
