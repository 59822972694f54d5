#include "mapping/real_map.hpp"
#include "tests/bench.hpp"
#include "tests/damage.hpp"
#include "transport/dds/ros_messages.hpp"

namespace go2::testing {

namespace {

constexpr double kLidarClockS = -4e7;

/// It pitches as it walks along x, over a floor at z = 0.
Pose base_at(double time_s) { return {{time_s, 0, 0.3}, Quat::about({0, 1, 0}, 0.1 * std::sin(15 * time_s))}; }

/// Points of that floor, 1 m ahead, each seen at its own time.
RawCloud floor_cloud(double time_s, Mounting mounting) {
  RawCloud cloud{time_s + kLidarClockS, {}};
  for (int i = 0; i < 600; ++i) {
    const double after_s = i * 1e-4;
    const Vec3 point{time_s + 1 + (i % 7) * 0.02, (i - 300) * 0.002, 0};
    cloud.points.push_back({lidar_mounting(mounting).unapply(base_at(time_s + after_s).unapply(point)), after_s});
  }
  return cloud;
}

RealMap followed_map(Mounting mounting) {
  RealMap map(mounting, 0.003);
  for (int i = 0; i <= 50; ++i) map.follow({i * 0.02, base_at(i * 0.02), kStanding});
  return map;
}

/// 3 rows by 2 columns of 1 m around (10, 20), whose buffer starts at row 1 and column 1.
struct SmallGridMap {
  std::array<std::string, 3> names{"elevation", "column_index", "row_index"};
  std::array<char*, 1> layers{names[0].data()};
  std::array<sdk2::Dimension_, 2> dimensions{{{names[1].data(), 2, 6}, {names[2].data(), 3, 3}}};
  std::vector<float> values{0, 1, 2, 3, 4, 5};
  std::array<sdk2::Layer_, 1> data{
      {{sdk2::lend<decltype(sdk2::Layer_::dim)>(dimensions), 0, sdk2::lend<decltype(sdk2::Layer_::data)>(values)}}};
  sdk2::GridMap_ message{.resolution = 1,
                         .length_x = 3,
                         .length_y = 2,
                         .position = {10, 20, 0},
                         .layers = sdk2::lend<decltype(sdk2::GridMap_::layers)>(layers),
                         .data = sdk2::lend<decltype(sdk2::GridMap_::data)>(data),
                         .outer_start_index = 1,
                         .inner_start_index = 1};
};

/// Damages one of these plain values. The pointers and lengths between them are the DDS library's own.
void scratch_one(Random& random, auto&... values) {
  const std::array spans{std::span<std::byte>(std::as_writable_bytes(std::span(&values, 1)))...};
  scratch(spans[static_cast<size_t>(random.uniform() * spans.size())], random);
}

}  // namespace

TEST_CASE("a skewed cloud on another clock comes out flat, with either mounting") {
  for (const Mounting mounting : {Mounting::a, Mounting::b}) {
    RealMap map = followed_map(mounting);
    REQUIRE(map.add(sdk2::decode(sdk2::CloudMessage(floor_cloud(0.1, mounting)).message), 0.163));
    REQUIRE(map.add(floor_cloud(0.4, mounting), 0.5));  // held up on the way
    CHECK_FALSE(map.add(floor_cloud(0.4, mounting), 0.51));
    REQUIRE(map.fuse(1).has_value());
    int points = 0;
    for (const Sweep& sweep : map.sweeps())
      for (const Vec3& point : sweep.points) points += std::abs(sweep.base.apply(point).z) < 0.003 ? 1 : 0;
    CHECK(points == 600);
  }
}

TEST_CASE("a GridMap's circular buffer is unrolled") {
  const SmallGridMap small;
  const ElevationImage image = sdk2::decode(small.message);
  CHECK((image.first_x == 8.5 && image.first_y == 19));
  // The buffer's start is the cell with the greatest x and y.
  CHECK(image.elevation == std::vector<float>{0, 2, 1, 3, 5, 4});
}

TEST_CASE("damaged clouds are refused, or mapped without harm") {
  Random random = fuzz_random(4);
  int refused = 0;
  int fused = 0;
  for (int i = 0; i < 300; ++i) {
    sdk2::CloudMessage cloud(floor_cloud(0.1, Mounting::a));
    sdk2::PointCloud2_& m = cloud.message;
    sdk2::PointField_& field = m.fields._buffer[i % m.fields._length];
    scratch_one(random, m.sec, m.nanosec, m.height, m.width, m.point_step, m.row_step, field.offset, field.datatype);
    for (int k = 0; k < 200; ++k) scratch(std::as_writable_bytes(sdk2::elements(m.data)), random);
    RealMap map = followed_map(Mounting::a);
    try {
      map.add(sdk2::decode(m), 0.6);
      fused += map.fuse(1) ? 1 : 0;
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  }
  CHECK((refused > 30 && fused > 30));
}

TEST_CASE("damaged GridMaps and poses are refused, or give a grid that the core can use") {
  Random random = fuzz_random(5);
  Bench bench(alone(tiny_policy(true)));
  bench.walk();
  int refused = 0;
  for (int i = 0; i < 200; ++i) {
    SmallGridMap small;
    sdk2::GridMap_& m = small.message;
    sdk2::Odometry_ odometry{.position = {10, 20, 0}, .orientation_xyzw = {0, 0, 0, 1}};
    for (int k = 0; k < 2; ++k) {
      scratch_one(random, m.resolution, m.length_x, m.length_y, m.position, m.outer_start_index, m.inner_start_index,
                  small.data[0].data_offset, small.dimensions[i % 2].size, odometry.position,
                  odometry.orientation_xyzw);
      scratch(std::as_writable_bytes(std::span(small.values)), random);
    }
    RealMap map = followed_map(Mounting::a);
    try {
      map.align(0.5, sdk2::decode(odometry).pose);
      const Grid grid = map.adapt(sdk2::decode(m), 0);
      bench.grid = &grid;
      bench.run(0.02);
      bench.grid = nullptr;
      REQUIRE(std::ranges::all_of(bench.asked, [](float value) { return std::isfinite(value); }));
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  }
  CHECK((refused > 20 && refused < 180));
}

}  // namespace go2::testing
