#include "tests/bench.hpp"

namespace go2::testing {

TEST_CASE("an action applies exactly its delay after its observation, and memory is fed back") {
  Bench bench;
  bench.answers[0].fill(1);
  bench.walk();
  bench.run(0.008);
  CHECK(bench.outputs->motors.q[1] == doctest::Approx(0.8));
  bench.step();
  CHECK(bench.outputs->motors.q[1] == doctest::Approx(1.05));
  bench.run(0.01);
  CHECK(bench.asked_id == 2);
  CHECK(bench.asked.back() == 1);

  bench.request(Request::stand);
  bench.run(1);
  bench.request(Request::walk);
  CHECK(bench.asked.back() == 0);
}

TEST_CASE("a late result is counted, and the last targets hold meanwhile") {
  Bench bench;
  bench.answering = false;
  bench.walk();
  bench.run(0.05);
  CHECK(bench.outputs->motors.q == kStanding);
  bench.answering = true;
  bench.run(0.1);
  CHECK(bench.status().late_results == 1);
  CHECK(bench.status().mode == Mode::walking);
}

TEST_CASE("the gate rides out an outage, hands over smoothly, and hands back after a while") {
  const Grid floor = level_floor();
  Bench bench(with_fallback());
  bench.answers[1].fill(1);
  bench.grid = &floor;
  bench.velocities = {{{1, 0, 0}}};
  bench.walk();
  bench.run(1);
  bench.grid = nullptr;
  bench.run(1.4);
  CHECK_FALSE(bench.status().degraded);
  double largest_jump_rad = 0;
  for (int i = 0; i < 400; ++i) {
    const double before_rad = bench.outputs->motors.q[0];
    largest_jump_rad = std::max(largest_jump_rad, std::abs(bench.step().motors.q[0] - before_rad));
  }
  CHECK(bench.status().degraded);
  CHECK(bench.status().command.twist.vx == 0.5);
  CHECK(bench.outputs->motors.q[0] == doctest::Approx(0.25));
  CHECK(largest_jump_rad < 0.03);
  bench.grid = &floor;
  bench.run(0.4);
  CHECK(bench.status().degraded);
  bench.run(0.2);
  CHECK_FALSE(bench.status().degraded);
}

TEST_CASE("a policy that is not driving cannot drop the robot, and is not handed the robot while it fails") {
  const Grid floor = level_floor();
  Bench bench(with_fallback());
  bench.grid = &floor;
  bench.velocities = {{{0.5, 0, 0}}};
  bench.walk();
  bench.run(1);
  bench.answers[1].fill(NAN);
  bench.run(1);
  CHECK((bench.status().fallback_failed && bench.status().command.twist.vx == 0.5));
  bench.grid = nullptr;
  bench.run(2);
  CHECK((bench.status().mode == Mode::walking && bench.status().command.limit == Limit::map_lost));

  bench.answers[1].fill(0);
  bench.run(1.5);
  bench.answers[0].fill(NAN);
  bench.run(1);
  CHECK((bench.status().degraded && bench.status().command.twist.vx == 0.5));
  bench.answers[1].fill(NAN);
  bench.run(0.03);
  CHECK(bench.status().trip == Trip::invalid_action);
}

TEST_CASE("the gate distrusts a fresh map that shows nothing in the direction of travel") {
  Grid ahead = level_floor();
  for (size_t i = 0; i < ahead.cells.size(); ++i)
    if (i % Grid::kSide < Grid::kSide / 2) ahead.cells[i] = {};
  Bench bench(with_fallback());
  bench.grid = &ahead;
  bench.walk();
  CHECK(bench.status().map == MapState::good);
  bench.velocities = {{{-0.3, 0, 0}}};
  bench.run(0.1);
  CHECK(bench.status().map == MapState::unseen);
}

TEST_CASE("with no fallback, a lost map halts the robot on its feet") {
  Bench bench(alone(tiny_policy(true)));
  bench.velocities = {{{0.5, 0, 0}}};
  bench.walk();
  bench.run(1);
  CHECK(bench.status().command.limit == Limit::map_lost);
  CHECK(bench.status().command.twist == Twist{});
  CHECK(bench.status().mode == Mode::walking);
}

TEST_CASE("terms that do not fill the model are refused") {
  PolicySpec policy = tiny_policy();
  policy.inputs[0].terms.push_back(plain_term(Term::joint_pos));
  CHECK_THROWS_AS(Observer{policy}, std::invalid_argument);
}

}  // namespace go2::testing
