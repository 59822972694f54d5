#include "tests/bench.hpp"

namespace go2::testing {

namespace {

/// A real robot's sensors never stand still.
void run_alive(Bench& bench, double duration_s) {
  for (auto steps = std::lround(duration_s / kStepS); steps > 0; --steps) {
    bench.state.gyro.z = steps % 2 == 0 ? 1e-4 : -1e-4;
    bench.step();
  }
}

}  // namespace

TEST_CASE("heat and a low battery warn, then lay the robot down and keep it there") {
  Bench bench;
  bench.walk();
  bench.state.health.battery_percent = 80;
  const bool hot = true;
  for (const bool cause : {hot, !hot}) {
    const auto worsen = [&](int8_t celsius, uint8_t percent) {
      bench.state.health = {.temperature_c = {cause == hot ? celsius : int8_t{40}},
                            .battery_percent = cause == hot ? uint8_t{80} : percent};
    };
    worsen(81, 19);
    run_alive(bench, 2);
    CHECK((cause == hot ? bench.status().heat : bench.status().battery) == Concern::warning);
    CHECK(bench.status().mode == Mode::walking);
    worsen(86, 9);
    run_alive(bench, 3);
    CHECK((bench.status().mode == Mode::passive && bench.status().trip == Trip::none));
    worsen(80, 15);
    CHECK(bench.request(Request::stand) == Verdict::unfit);
    bench.state.health = {};
    bench.walk();
  }
}

TEST_CASE("a robot that must rest on stairs holds, and can be walked off them") {
  Bench bench;
  bench.walk();
  bench.state.q[1] = bench.state.q[4] = 1.2;
  bench.state.q[2] = bench.state.q[5] = -2.4;
  bench.state.torque = each_leg(0, 0, 7);
  bench.state.health.temperature_c[3] = 90;
  bench.velocities = {{{0.3, 0, 0}}};
  bench.run(4);
  CHECK((bench.status().mode == Mode::walking && bench.status().holding_on_uneven_ground));
  bench.request(Request::resume);
  bench.run(2);
  CHECK(bench.status().command.twist.vx == 0.3);
}

TEST_CASE("a hot robot that never comes to rest lies down all the same, or else raises the alarm") {
  Bench bench;
  bench.walk();
  bool level = true;
  SUBCASE("on level ground") {}
  SUBCASE("on stairs") {
    level = false;
    bench.state.q[2] = bench.state.q[5] = -2.4;
  }
  bench.state.health.temperature_c[3] = 110;
  bench.state.torque = each_leg(0, 0, 7);
  bench.state.gyro.y = 4;  // which the estimate takes for speed
  bench.run(3.4);
  CHECK((bench.status().mode == Mode::walking && !bench.status().holding_on_uneven_ground));
  bench.run(0.2);
  CHECK(bench.status().mode == (level ? Mode::lying_down : Mode::walking));
  CHECK(bench.status().holding_on_uneven_ground == !level);
}

TEST_CASE("the sticks outrank other sources, and a lost remote halts until Start, without damping") {
  Bench bench(alone(), {.max_speed = 0.3, .require_remote = true});
  for (const Request request : {Request::stand, Request::check_joints})
    CHECK(bench.request(request) == Verdict::no_remote);
  bench.state.remote.connected = true;
  bench.walk();
  bench.state.remote.connected = false;
  bench.velocities = {{.twist = {1, 0, 0}, .source = Source::teleop}};
  bench.run(1);
  CHECK((bench.status().command.limit == Limit::remote_lost && bench.status().command.twist == Twist{}));
  CHECK(bench.request(Request::resume) == Verdict::no_remote);
  bench.state.remote.connected = true;
  bench.run(1);
  CHECK((bench.status().command.limit == Limit::halted && bench.status().command.twist == Twist{}));
  bench.state.remote.keys = Remote::kStart;
  bench.run(1);
  CHECK(bench.status().command.twist.vx == doctest::Approx(0.3));
  bench.state.remote = {.connected = true, .left_y = -1, .right_x = 1};
  bench.run(1);
  CHECK(bench.status().command.twist == Twist{-0.3, 0, -0.6});
  bench.state.remote = {};
  bench.run(1);
  CHECK((bench.status().mode == Mode::walking && bench.status().command.twist == Twist{}));
}

TEST_CASE("a share of the torque limit holds in every mode") {
  Bench bench(alone(), {.torque_share = 0.5});
  bench.answers[0].fill(100);
  bench.walk();
  bench.run(0.1);
  CHECK(bench.outputs->motors.kp[1] * (bench.outputs->motors.q[1] - kStanding[1]) == doctest::Approx(10));
}

TEST_CASE("the sweep keeps within 6 N m, and ends at its time or at any stop") {
  Bench bench;
  bench.state.remote.connected = true;
  REQUIRE(bench.request(Request::excite) == Verdict::accepted);
  double most_nm = 0;
  for (int i = 0; i < 2000; ++i) {
    const MotorCommand& motors = bench.step().motors;
    for (int j = 0; j < kJoints; ++j) most_nm = std::max(most_nm, motors.kp[j] * std::abs(motors.q[j] - kStanding[j]));
  }
  CHECK((bench.status().mode == Mode::exciting && most_nm > 5 && most_nm < 6 + 1e-9));
  SUBCASE("its end") { bench.now_s += sweep_duration_s(); }
  SUBCASE("a halt") { bench.request(Request::halt); }
  SUBCASE("a signal") { bench.request(Request::lie_down); }
  SUBCASE("the stop keys") { bench.state.remote.keys = Remote::kL2 | Remote::kB; }
  SUBCASE("a lost remote") { bench.state.remote = {}; }
  SUBCASE("a leg that is held folded") { bench.state.q[5] = -2.4; }
  bench.run(0.31);
  CHECK(bench.damped());
}

TEST_CASE("nothing stands up before rt/lowcmd is ours, and nothing resets once it is lost") {
  Bench bench;
  bench.ownership = Ownership::waiting;
  CHECK(bench.request(Request::stand) == Verdict::not_owner);
  bench.ownership = Ownership::owned;
  bench.walk();
  bench.ownership = Ownership::guardian;
  bench.step();
  CHECK(bench.request(Request::reset) == Verdict::not_owner);
}

}  // namespace go2::testing
