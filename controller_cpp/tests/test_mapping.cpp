#include "robots/go2/body/kinematics.hpp"
#include "sim/box_terrain.hpp"
#include "sim/l1_emulator.hpp"
#include "tests/bench.hpp"

namespace go2::testing {

namespace {

/// A standing robot that scans a 15 cm kerb from x = 0.8 to 1.1.
struct Scan {
  explicit Scan(const L1Settings& settings, double duration_s) : lidar(settings, 3) {
    terrain.assign(std::array{Box{{{0.95, 0, 0}, {}}, {0.15, 2, 0.15}}});
    for (int i = 0; i * L1Emulator::kSweepS < duration_s; ++i) {
      const double now_s = i * L1Emulator::kSweepS;
      lidar.sweep(now_s, base, base, kStanding, [&](const Vec3& origin, auto directions, auto ranges) {
        terrain.cast(origin, directions, {}, kMappedRangeM, ranges);
      });
      grids += lidar.deliver(now_s) != nullptr ? 1 : 0;
    }
  }

  Pose base{{0, 0, 0.32}, {}};
  BoxTerrain terrain;
  L1Emulator lidar;
  int grids = 0;
};

constexpr L1Settings kSteady{.point_share = {1, 1},
                             .frame_rate_hz = {10, 10},
                             .latency_s = {0.1, 0.1},
                             .dropped_share = {0, 0},
                             .outage_s = {0, 0}};

}  // namespace

TEST_CASE("the map has the kerb, and only an upper bound in its shadow") {
  const Scan scan(kSteady, 2);
  const Grid& grid = scan.lidar.grid();
  CHECK(std::abs(grid.height(grid.at(0.52, 0.02).mean_mm)) < 0.015);
  CHECK(std::abs(grid.height(grid.at(0.88, 0.02).mean_mm) - 0.15) < 0.02);
  const GridCell hidden = grid.at(1.18, 0.02);
  CHECK((!hidden.measured() && hidden.informed()));
  CHECK(grid.height(hidden.bound_mm) > 0.05);
  CHECK(grid.age_s == doctest::Approx(0.11).epsilon(0.015));
  CHECK(std::abs(scan.grids - 19) <= 1);
}

TEST_CASE("each fault does what it says") {
  L1Settings settings = kSteady;
  settings.right_half_invalid = true;
  settings.height_offset_m = 0.1;
  const Scan spoiled(settings, 1);
  const Grid& grid = spoiled.lidar.grid();
  CHECK_FALSE(grid.at(0.5, -0.1).informed());
  CHECK(std::abs(grid.height(grid.at(0.5, 0.1).mean_mm) - 0.1) < 0.015);
  settings.frozen_after_m = 0;
  const Scan frozen(settings, 1);
  CHECK((frozen.grids > 5 && !frozen.lidar.grid().at(0.5, 0.1).informed()));
  settings.lost_after_m = 0;
  CHECK(Scan(settings, 1).grids == 0);
}

TEST_CASE("points on the robot's own legs stay out of the map") {
  const Vec3 knee = LegKinematics(0, kStanding).knee;
  Mapper mapper;
  mapper.integrate({.q = kStanding, .origin = knee + Vec3{0, 0, 0.2}, .points = {knee, {0.61, 0.01, -0.3}}});
  Grid grid;
  mapper.fill(0, grid);
  CHECK_FALSE(grid.at(knee.x, knee.y).measured());
  CHECK(grid.at(0.61, 0.01).measured());
}

TEST_CASE("a single ray that passes under a cell clears it, but only once the cell is old") {
  for (const double later_s : {1.0, 9.0}) {
    const Vec3 lidar{0.3, 0.01, -0.09};
    Mapper mapper;
    mapper.integrate({.q = kStanding, .origin = lidar, .points = {{0.81, 0.01, -0.09}}});
    mapper.integrate({.time_s = later_s, .q = kStanding, .origin = lidar, .points = {{1.3, 0.01, -0.3}}});
    Grid grid;
    mapper.fill(later_s, grid);
    CHECK(grid.at(0.81, 0.01).measured() == (later_s < 8));
  }
}

TEST_CASE("the window follows the heading, relative to the base's height") {
  Grid grid = level_floor();
  grid.cells[42 * Grid::kSide + 32].mean_mm = -100;  // at x = 0.025, y = 0.525
  const MapLayout layout{.cells_x = 2, .cells_y = 1, .cell_m = 1.04, .channels = {{}}};
  std::array<float, 2> window{};
  sample_window(layout, {&grid, 0, {{0.02, 0, 0.05}, Quat::from_yaw(kPi / 2)}}, window);
  CHECK(window[0] == doctest::Approx(-0.35));
  CHECK(window[1] == doctest::Approx(-0.15));
}

}  // namespace go2::testing
