#include <functional>

#include "tests/bench.hpp"

namespace go2::testing {
namespace {

constexpr double kEdgeM = 0.7;
constexpr Soles kSoles{{{0.2, -0.14, 0}, {0.2, 0.14, 0}, {-0.2, -0.14, 0}, {-0.2, 0.14, 0}}};

/// The height by the distance beyond the edge. NaN is unseen.
using Profile = std::function<double(double)>;

Grid beyond_an_edge(const Profile& profile) {
  Grid grid{.origin = {-1.6, -1.6, 0}};
  for (size_t i = 0; i < grid.cells.size(); ++i) {
    const double beyond_m = grid.origin.x + Grid::kCellM * (static_cast<double>(i % Grid::kSide) + 0.5) - kEdgeM;
    const double z = beyond_m < 0 ? 0 : profile(beyond_m);
    if (std::isfinite(z)) grid.cells[i] = {.mean_mm = millimetres(z), .top_mm = millimetres(z), .age_ms = 0};
  }
  return grid;
}

Profile stairs(double rise_m) {
  return [=](double beyond_m) { return rise_m * std::ceil(beyond_m / 0.3); };
}

Profile trench(double width_m) {
  return [=](double beyond_m) { return beyond_m < width_m ? -0.5 : 0; };
}

MapView view_of(const Grid& grid, double yaw_rad = 0) { return {&grid, 0, {{0, 0, 0.3}, Quat::from_yaw(yaw_rad)}, 0}; }

void stand_across_steps(Bench& bench) {
  bench.walk();
  bench.state.orientation = Quat::about({0, 1, 0}, radians(28));
  bench.state.accelerometer = bench.state.orientation.unrotate({0, 0, kGravity});
  bench.run(2);
  REQUIRE(bench.status().ground == Underfoot::uneven);
}

}  // namespace

TEST_CASE("the ground ahead is judged by the controller's abilities, in whatever direction it lies") {
  constexpr Abilities kAble{0.26, 0.3, 0.2}, kLame{0.04, 0.04, 0};
  struct Row {
    const char* name;
    Profile profile;
    Finding for_able, for_lame;
  };
  const std::vector<Row> rows{
      {"a floor", stairs(0), Finding::clear, Finding::clear},
      {"a ramp up", [](double m) { return 0.2 * m; }, Finding::clear, Finding::clear},
      {"a ramp down", [](double m) { return -0.2 * m; }, Finding::clear, Finding::clear},
      {"stairs up", stairs(0.17), Finding::clear, Finding::too_high},
      {"stairs down", stairs(-0.17), Finding::clear, Finding::too_deep},
      {"steep stairs up", stairs(0.3), Finding::too_high, Finding::too_high},
      {"a ledge", [](double) { return -0.8; }, Finding::too_deep, Finding::too_deep},
      {"a narrow trench", trench(0.2), Finding::clear, Finding::too_wide},
      {"a wide trench", trench(0.3), Finding::too_wide, Finding::too_wide},
      {"open stairs down", [](double m) { return std::fmod(m, 0.3) < 0.1 ? -1.5 : stairs(-0.17)(m); }, Finding::clear,
       Finding::too_deep},
  };
  for (const Row& row : rows) {
    const Grid grid = beyond_an_edge(row.profile);
    for (const double yaw_rad : {0.0, kPi / 2, kPi}) {
      INFO(std::string(row.name), " at ", yaw_rad);
      const Ahead able = look_ahead(view_of(grid, yaw_rad), kSoles, -yaw_rad, kAble);
      CHECK(able.barrier == row.for_able);
      if (able.barrier == Finding::clear) CHECK(able.unseen_room_m > 0.5);
      const Ahead lame = look_ahead(view_of(grid, yaw_rad), kSoles, -yaw_rad, kLame);
      CHECK(lame.barrier == row.for_lame);
      if (lame.barrier != Finding::clear) CHECK((lame.barrier_room_m > 0.15 && lame.barrier_room_m < 0.42));
      CHECK(look_ahead(view_of(grid, yaw_rad), kSoles, kPi - yaw_rad, kLame).barrier == Finding::clear);
    }
  }
}

TEST_CASE("ground that is not on the map is unseen, and ahead or abeam it is a void too") {
  const Grid grid = beyond_an_edge([](double) { return NAN; });
  for (const double yaw_rad : {0.0, kPi / 2, kPi}) {
    const Ahead ahead = look_ahead(view_of(grid, yaw_rad), kSoles, -yaw_rad, {});
    CHECK((ahead.barrier == Finding::clear && ahead.unseen_room_m > 0.2 && ahead.unseen_room_m < 0.4));
    CHECK(std::isfinite(ahead.void_room_m) == (yaw_rad != kPi));
  }
}

TEST_CASE("an edge forbids rolling only within a roll of it") {
  for (const double rise_m : {0.17, -0.17, -0.8}) {
    const Grid grid = beyond_an_edge(stairs(rise_m));
    const Surroundings around = look_around(view_of(grid), kSoles);
    CHECK((around.edge_within_a_roll({}) && !around.edge_within_a_roll({-0.3, 0, 0})));
  }
  const Grid floor = beyond_an_edge(stairs(0.03));
  CHECK_FALSE(look_around(view_of(floor), kSoles).edge_within_a_roll({}));
}

TEST_CASE("a robot that went down on stairs rises again only once it lies level") {
  Bench bench;
  stand_across_steps(bench);
  bench.request(Request::emergency_stop);
  CHECK(bench.damped());
  bench.request(Request::reset);
  for (const Request request : {Request::stand, Request::get_up}) CHECK(bench.request(request) == Verdict::on_stairs);
  bench.state.orientation = Quat::about({1, 0, 0}, kPi);
  bench.run(2);
  CHECK(bench.request(Request::get_up) == Verdict::on_stairs);
  bench.state.orientation = {};
  bench.run(1);
  CHECK(bench.request(Request::stand) == Verdict::accepted);
}

TEST_CASE("on stairs, a guard that leaves time sinks the robot first, and any other stop ends that") {
  Bench bench;
  stand_across_steps(bench);
  bench.state.health.motor_errors[4] = 1;
  bench.run(0.5);
  REQUIRE((bench.status().trip == Trip::motor_error && bench.status().sinking && !bench.damped()));
  SUBCASE("its time") { bench.run(0.31); }
  SUBCASE("an operator") { bench.request(Request::emergency_stop); }
  SUBCASE("a tilt") { bench.state.orientation = Quat::about({0, 1, 0}, radians(65)); }
  SUBCASE("a second writer") { bench.ownership = Ownership::second_writer; }
  SUBCASE("no state") {
    bench.silent = true;
    bench.run(0.1);
  }
  bench.step();
  CHECK((bench.status().mode == Mode::emergency && bench.damped()));
}

}  // namespace go2::testing
