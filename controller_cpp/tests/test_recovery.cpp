#include "tests/bench.hpp"

namespace go2::testing {
namespace {

const Quat kOnItsBack = Quat::about({1, 0, 0}, kPi);

void fall(Bench& bench) {
  bench.walk();
  bench.run(0.1);
  bench.state.orientation = kOnItsBack;
  bench.run(0.1);
  REQUIRE(bench.status().trip == Trip::tilt);
}

/// The motors bear the robot's weight, but for the `dead` ones, and every joint is a little off its target.
void work(Bench& bench, double duration_s, JointSet dead = 0) {
  bench.state.q = each_leg(0.1, 0.9, -1.6);
  for (auto steps = std::lround(duration_s / kStepS); steps > 0; --steps) {
    for (int j = 0; j < kJoints; ++j) bench.state.torque[j] = has(dead, j) ? 0 : 5;
    bench.step();
  }
}

}  // namespace

TEST_CASE("a robot that has rolled over stands up, and waits to be asked to walk") {
  Bench bench;
  fall(bench);
  bench.run(5);
  CHECK(bench.damped());
  CHECK(bench.request(Request::get_up) == Verdict::accepted);
  bench.run(1);
  CHECK(bench.status().mode == Mode::getting_up);
  bench.state.orientation = {};
  bench.run(4);
  CHECK(bench.status().mode == Mode::standing);
  CHECK(bench.status().trip == Trip::none);
}

TEST_CASE("getting up gives up into damping, and does not start again by itself") {
  Bench bench(alone(), {.auto_get_up = true});
  fall(bench);
  bench.run(1);
  CHECK(bench.status().mode == Mode::getting_up);
  bench.run(9);
  for (int second = 0; second < 3; ++second, bench.run(1)) CHECK(bench.status().trip == Trip::still_down);
  CHECK(bench.damped());
}

TEST_CASE("every stop ends getting up, and keeps it from starting") {
  for (const Request stop : {Request::emergency_stop, Request::halt, Request::lie_down}) {
    for (const double after_s : {0.0, 1.5}) {
      Bench bench(alone(), {.auto_get_up = true});
      fall(bench);
      bench.run(after_s);
      bench.request(stop);
      for (int second = 0; second < 2; ++second, bench.run(1)) CHECK(bench.damped());
      if (stop == Request::emergency_stop) CHECK(bench.request(Request::get_up) == Verdict::in_emergency);
    }
  }
  Bench bench;
  fall(bench);
  bench.request(Request::get_up);
  bench.silent = true;
  bench.run(0.2);
  CHECK(bench.status().trip == Trip::stale_state);
  CHECK(bench.request(Request::get_up) == Verdict::in_emergency);
}

TEST_CASE("it gets up by itself three times in a row, and then stays down") {
  Bench bench(alone(), {.auto_get_up = true});
  bench.walk();
  for (int falls = 1; falls <= 4; ++falls) {
    bench.state.orientation = kOnItsBack;
    bench.run(1);
    bench.state.orientation = {};
    bench.run(2);
    CHECK(bench.status().mode == (falls < 4 ? Mode::walking : Mode::emergency));
  }
}

TEST_CASE("a dead motor is named, and stops the robot unless the setting hands it over") {
  for (const bool limps : {false, true}) {
    Bench bench(with_limp(), {.limp_on_motor_fault = limps});
    bench.velocities = {{.twist = {0.9, 0, 0}}};
    bench.walk();
    work(bench, 1);
    CHECK(bench.status().damage.failed == 0);
    work(bench, limps ? 0.1 : 0.2, only(4));
    CHECK(bench.status().damage.failed == only(4));
    work(bench, 1, only(4));
    CHECK(bench.status().limping == limps);
    CHECK(bench.status().command.twist.vx == doctest::Approx(limps ? 0.5 : 0));
    CHECK((bench.outputs->motors.kp[4] == 0 && bench.damped() != limps));
    work(bench, 0.1, only(4) | only(9));
    CHECK(bench.status().trip == Trip::motor_dead);
  }
}

TEST_CASE("a motor's error flag damps the robot, unless it may limp") {
  for (const bool limps : {false, true}) {
    Bench bench(with_limp(), {.limp_on_motor_fault = limps});
    bench.walk();
    bench.state.health.motor_errors[7] = 4;
    bench.run(0.1);
    CHECK(bench.damped() != limps);
    CHECK(bench.status().limping == limps);
  }
}

TEST_CASE("getting up does not end a stop that no fall caused") {
  Bench bench;
  bench.walk();
  bench.state.torque[7] = -19;
  bench.run(1.01);
  REQUIRE(bench.status().trip == Trip::torque);
  Verdict expected = Verdict::in_emergency;
  SUBCASE("upright") { bench.run(1); }
  SUBCASE("turned over much later") {
    bench.run(5);
    bench.state.orientation = kOnItsBack;
  }
  SUBCASE("as it falls") {
    bench.state.orientation = kOnItsBack;
    expected = Verdict::accepted;
  }
  bench.run(0.1);
  CHECK(bench.request(Request::get_up) == expected);
}

TEST_CASE("a simulator that reports no torques has no dead motors") {
  Bench bench(with_limp(), {.limp_on_motor_fault = true});
  bench.walk();
  work(bench, 1, only(kJoints) - 1);
  CHECK(bench.status().damage.failed == 0);
}

TEST_CASE("the guards pass over a lost leg, and no other") {
  Bench bench(with_limp(), {.lost_joints = leg_joints(1)});
  bench.state.q[5] = bench.state.health.motor_errors[3] = 1;
  bench.walk();
  work(bench, 1, leg_joints(1));
  CHECK(bench.status().mode == Mode::walking);
  bench.state.health.motor_errors[0] = 1;
  bench.step();
  CHECK(bench.status().trip == Trip::motor_error);
}

}  // namespace go2::testing
