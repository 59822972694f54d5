#include "tests/bench.hpp"

namespace go2::testing {

TEST_CASE("the core starts damped, and goes round its modes on request") {
  Bench bench;
  bench.run(0.1);
  CHECK(bench.damped());
  CHECK(bench.request(Request::walk) == Verdict::wrong_mode);
  bench.walk();
  CHECK(bench.request(Request::lie_down) == Verdict::accepted);
  bench.run(0.5);
  CHECK(bench.status().mode == Mode::lying_down);
  bench.run(ModeMachine::kLieDownS);
  CHECK(bench.status().mode == Mode::passive);
  CHECK(bench.damped());
}

TEST_CASE("standing up starts from the measured pose") {
  Bench bench;
  bench.state.q = each_leg(0.5, 1.2, -2.7);
  bench.request(Request::stand);
  for (int j = 0; j < kJoints; ++j) CHECK(bench.outputs->motors.q[j] == doctest::Approx(bench.state.q[j]));
}

TEST_CASE("standing up is refused without a state, beyond 30 degrees, and beyond 15 on unknown ground") {
  Bench bench;
  bench.silent = true;
  CHECK(bench.request(Request::stand) == Verdict::no_state);
  bench.silent = false;
  bench.state.orientation = Quat::about({0, 1, 0}, radians(16));
  for (const Request request : {Request::stand, Request::get_up}) CHECK(bench.request(request) == Verdict::on_stairs);
  bench.state.orientation = {};
  bench.walk();
  bench.request(Request::emergency_stop);
  bench.request(Request::reset);
  bench.state.orientation = Quat::about({1, 0, 0}, radians(31));
  CHECK(bench.request(Request::stand) == Verdict::tilted);
  CHECK(bench.damped());
  bench.state.orientation = Quat::about({1, 0, 0}, radians(29));
  CHECK(bench.request(Request::stand) == Verdict::accepted);
}

TEST_CASE("an emergency stop latches until a reset, which leads to passive") {
  Bench bench;
  bench.walk();
  bench.request(Request::emergency_stop);
  CHECK(bench.damped());
  for (const Request request : {Request::stand, Request::walk, Request::lie_down})
    CHECK(bench.request(request) == Verdict::in_emergency);
  bench.step(std::array{Request::emergency_stop, Request::reset});
  CHECK(bench.status().mode == Mode::emergency);
  bench.request(Request::reset);
  CHECK(bench.status().mode == Mode::passive);
}

TEST_CASE("a robot that slows down very gently does not lie down while it is still told to walk") {
  Bench bench(alone(), {.max_acceleration = 0.2});
  bench.walk();
  bench.velocities = {{{1, 0, 0}}};
  bench.run(5);
  bench.request(Request::lie_down);
  bench.run(4.5);
  CHECK(bench.status().mode == Mode::walking);
  bench.run(1);
  CHECK(bench.status().mode == Mode::lying_down);
}

TEST_CASE("on stairs the policy keeps balancing instead of lying down, and raises an alarm") {
  Bench bench;
  bench.walk();
  bench.state.orientation = Quat::about({0, 1, 0}, radians(25));
  bench.state.accelerometer = bench.state.orientation.unrotate({0, 0, kGravity});
  bench.run(1);
  CHECK(bench.request(Request::lie_down) == Verdict::uneven_ground);
  bench.run(3);
  CHECK(bench.status().mode == Mode::walking);
  CHECK(bench.status().holding_on_uneven_ground);
}

}  // namespace go2::testing
