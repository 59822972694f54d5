#include "tests/bench.hpp"

namespace go2::testing {

TEST_CASE("a command is clamped with its curvature kept, and reached at the acceleration limit") {
  Bench bench;
  bench.walk();
  bench.velocities = {{{4, 0, 2}, 0.5, 1.0}};
  bench.run(0.25);
  CHECK(bench.status().command.twist.vx == doctest::Approx(0.5));
  bench.run(0.5);
  CHECK(bench.status().command.twist == Twist{1, 0, 0.5});
  CHECK(bench.status().command.limit == Limit::clamped);
  CHECK(bench.status().command.swing_height_m == 0.15);
}

TEST_CASE("only level ground on the map allows more than the speed for uneven ground") {
  PolicySpec runner = tiny_policy(true);
  runner.commands.vx.high = 2.5;
  runner.commands.uneven_speed = 1.2;
  Bench bench(alone(runner), {.ledge_stop = false});
  Grid grid = level_floor();
  bench.grid = &grid;
  bench.walk();
  bench.velocities = {{{2.5, 0, 0}}};
  bench.run(2);
  REQUIRE(bench.status().command.twist.vx == 2.5);
  const auto beyond = [&](double from_m, const GridCell& cell) {
    for (size_t i = 0; i < grid.cells.size(); ++i)
      if (grid.origin.x + Grid::kCellM * static_cast<double>(i % Grid::kSide) > from_m) grid.cells[i] = cell;
  };
  double speed = 1.2;
  SUBCASE("a step up at its feet") { beyond(0.42, {.mean_mm = -240, .top_mm = -240, .age_ms = 0}); }
  SUBCASE("the shadow of a drop") { beyond(0.32, {.bound_mm = -310, .age_ms = 0}); }
  SUBCASE("a step down further on") {
    beyond(0.82, {.mean_mm = -450, .top_mm = -450, .age_ms = 0});
    speed = 1.96;
  }
  bench.run(0.36);  // twice as quick as `max_acceleration`
  CHECK(bench.status().command.twist.vx == doctest::Approx(speed).epsilon(0.002));
  CHECK(bench.status().command.limit == Limit::uneven_ground);
}

TEST_CASE("the watchdog halts after 0.5 s, and the policy keeps running") {
  Bench bench;
  bench.walk();
  bench.velocities = {{{0.5, 0, 0}, 60}};
  bench.run(1);
  SUBCASE("in silence") { bench.velocities.clear(); }
  SUBCASE("under commands that are not finite") { bench.velocities[0].twist.vy = NAN; }
  bench.run(0.49);
  CHECK(bench.status().command.twist.vx == 0.5);
  bench.run(0.02);
  CHECK(bench.status().command.limit == Limit::timed_out);
  bench.run(0.25);
  CHECK(bench.status().command.twist == Twist{});
  CHECK(bench.status().mode == Mode::walking);
}

TEST_CASE("a command lives only for what is left of its lifetime") {
  Bench bench;
  bench.walk();
  bench.velocities = {{{0.5, 0, 0}, 0.1}};
  bench.step();
  bench.velocities.clear();
  bench.run(0.11);
  CHECK(bench.status().command.limit == Limit::timed_out);
}

TEST_CASE("teleoperation outranks navigation, and a halt outranks both") {
  Bench bench;
  bench.walk();
  bench.velocities = {{{-0.3, 0, 0}, 0.5, 0, Source::teleop}, {{0.5, 0, 0}}};
  bench.run(1);
  CHECK(bench.status().command.twist.vx == -0.3);
  bench.request(Request::halt);
  bench.run(1);
  CHECK(bench.status().command.twist == Twist{});
  bench.request(Request::resume);
  bench.velocities.erase(bench.velocities.begin());
  bench.run(1);
  CHECK(bench.status().command.twist.vx == 0.5);
}

}  // namespace go2::testing
