// Terrain queries and lidars for many training robots at once.
#include <pybind11/stl.h>

#include <memory>
#include <vector>

#include "bindings/batches.hpp"
#include "bindings/modules.hpp"
#include "robots/motor.hpp"
#include "sim/box_terrain.hpp"
#include "sim/l1_emulator.hpp"

namespace go2::bindings {
namespace {

constexpr py::ssize_t kBoxColumns = 11;     // position, quaternion, half size, solid
constexpr py::ssize_t kCapsuleColumns = 7;  // both ends, radius

std::vector<Capsule> capsules_of(const Array<double>& capsules, py::ssize_t robot) {
  std::vector<Capsule> out;
  for (py::ssize_t g = 0; g < capsules.shape(1); ++g) {
    const double* row = capsules.data(robot, g);
    out.push_back({vec3_at(row), vec3_at(row + 3), row[6]});
  }
  return out;
}

class TerrainBatch {
 public:
  TerrainBatch(size_t robots, int threads) : terrains_(robots), threads_(threads) {}

  py::ssize_t size() const { return static_cast<py::ssize_t>(terrains_.size()); }
  const BoxTerrain& operator[](py::ssize_t robot) const { return terrains_[robot]; }

  void assign(size_t robot, const Array<double>& rows) {
    require_shape(rows, {kAny, kBoxColumns}, "boxes");
    std::vector<Box> boxes;
    for (py::ssize_t i = 0; i < rows.shape(0); ++i) {
      const double* row = rows.data(i);
      boxes.push_back({{vec3_at(row), quat_at(row + 3)}, vec3_at(row + 7), row[10] != 0});
    }
    terrains_.at(robot).assign(boxes);
  }

  Array<double> heights(const Array<double>& xy) const {
    require_shape(xy, {size(), kAny, 2}, "xy");
    const auto points = static_cast<size_t>(xy.shape(1));
    Array<double> out({size(), xy.shape(1)});
    for_each_robot(size(), threads_, [&](py::ssize_t robot) {
      terrains_[robot].heights({xy.data(robot), 2 * points}, {out.mutable_data(robot), points});
    });
    return out;
  }

  Array<double> gaps(const Array<double>& capsules, double most_m) const {
    require_shape(capsules, {size(), kAny, kCapsuleColumns}, "capsules");
    Array<double> out({size(), capsules.shape(1)});
    for_each_robot(size(), threads_, [&](py::ssize_t robot) {
      std::ranges::transform(capsules_of(capsules, robot), out.mutable_data(robot),
                             [&](const Capsule& capsule) { return terrains_[robot].gap(capsule, most_m); });
    });
    return out;
  }

  /// One robot's rays, as its lidar casts them.
  Array<double> cast(py::ssize_t robot, const Vec3& origin, const Array<double>& rays, const Array<double>& legs,
                     double max_range_m) const {
    require_shape(rays, {kAny, 3}, "rays");
    require_shape(legs, {size(), kAny, kCapsuleColumns}, "legs");
    std::vector<Vec3> directions;
    directions.reserve(rays.shape(0));
    for (py::ssize_t i = 0; i < rays.shape(0); ++i) directions.push_back(vec3_at(rays.data(i)));
    Array<double> ranges(rays.shape(0));
    terrains_.at(robot).cast(origin, directions, capsules_of(legs, robot), max_range_m,
                             {ranges.mutable_data(), directions.size()});
    return ranges;
  }

  py::tuple nearest(const Array<double>& capsules, py::ssize_t slots) const {
    require_shape(capsules, {size(), kAny, kCapsuleColumns}, "capsules");
    const Box unused{{{0, 0, -10}, {}}, {0.1, 0.1, 0.1}};
    Array<double> boxes({size(), slots, kBoxColumns - 1});
    Array<int32_t> masks({size(), capsules.shape(1)});
    for_each_robot(size(), threads_, [&](py::ssize_t robot) {
      std::vector<const Box*> chosen(slots);
      const std::vector<Capsule> body = capsules_of(capsules, robot);
      terrains_[robot].nearest(body, chosen, {masks.mutable_data(robot), body.size()});
      for (py::ssize_t k = 0; k < slots; ++k) {
        const auto& [pose, half, solid] = chosen[k] != nullptr ? *chosen[k] : unused;
        const auto& [p, q] = pose;
        std::ranges::copy(std::array{p.x, p.y, p.z, q.w, q.x, q.y, q.z, half.x, half.y, half.z},
                          boxes.mutable_data(robot, k));
      }
    });
    return py::make_tuple(boxes, masks);
  }

 private:
  std::vector<BoxTerrain> terrains_;
  int threads_;
};

/// The least and the most torque of every robot's motors, written to `out`.
void torque_spans(const std::vector<MotorSpec>& motors, const Array<double>& speeds, const Array<double>& strengths,
                  py::array_t<double> out) {
  const py::ssize_t robots = out.shape(0), joints = std::ssize(motors);
  require_shape(speeds, {robots, joints}, "speeds");
  require_shape(strengths, {robots, joints, 1}, "strengths");
  require_shape(Array<double>(out), {robots, joints, 2}, "out");
  auto spans = out.mutable_unchecked<3>();
  const double *speed = speeds.data(), *strength = strengths.data();
  for (py::ssize_t robot = 0; robot < robots; ++robot) {
    for (py::ssize_t j = 0; j < joints; ++j, ++speed, ++strength) {
      spans(robot, j, 0) = *strength * motors[j].torque_nm(-motors[j].limit_nm, *speed);
      spans(robot, j, 1) = *strength * motors[j].torque_nm(motors[j].limit_nm, *speed);
    }
  }
}

/// Each robot's own L1 and mapper, with the true pose plus the emulator's drift as odometry.
class LidarBatch {
 public:
  LidarBatch(size_t robots, int threads) : lidars_(robots), threads_(threads) {}

  void reset(size_t robot, const L1Settings& settings, uint64_t seed, bool working) {
    Lidar& lidar = lidars_.at(robot) = {};
    if (working) lidar.emulator = std::make_unique<L1Emulator>(settings, seed);
  }

  /// One sweep each, from the true `poses`. Its points are placed with the `believed` attitudes. The situations then
  /// see the maps, for as long as this batch lives.
  void sweep(const TerrainBatch& terrain, const Array<double>& poses, const Array<double>& believed,
             const Array<double>& legs, const Array<double>& ground_z, Situations& situations) {
    const py::ssize_t robots = std::ssize(lidars_);
    if (terrain.size() != robots || std::ssize(situations.each) != robots)
      throw py::value_error("the terrain or the situations are for another number of robots");
    require_shape(poses, {robots, 7}, "poses");
    require_shape(believed, {robots, 4}, "believed");
    require_shape(legs, {robots, kAny, kCapsuleColumns}, "legs");
    require_shape(ground_z, {robots}, "ground_z");
    for_each_robot(robots, threads_, [&](py::ssize_t robot) {
      const Pose base{vec3_at(poses.data(robot)), quat_at(poses.data(robot) + 3)};
      const Pose estimated{base.position, quat_at(believed.data(robot))};
      Situation& situation = situations.each[robot];
      Lidar& lidar = lidars_[robot];
      lidar.advance(terrain[robot], base, estimated, situation.state.q, capsules_of(legs, robot));
      situation.map = {&lidar.grid, lidar.grid.age_s, estimated, *ground_z.data(robot)};
    });
  }

  Grid grid(size_t robot) const { return lidars_.at(robot).grid; }

 private:
  struct Lidar {
    std::unique_ptr<L1Emulator> emulator;
    Grid grid;
    double time_s = 0;

    void advance(const BoxTerrain& terrain, const Pose& base, const Pose& estimated, const Joints& q,
                 const std::vector<Capsule>& legs) {
      if (!emulator) return;
      time_s += L1Emulator::kSweepS;
      grid.age_s += L1Emulator::kSweepS;
      emulator->sweep(time_s, base, estimated, q, [&](const Vec3& origin, auto directions, auto ranges) {
        terrain.cast(origin, directions, legs, kMappedRangeM, ranges);
      });
      if (const Grid* fresh = emulator->deliver(time_s)) grid = *fresh;
    }
  };

  std::vector<Lidar> lidars_;
  int threads_;
};

}  // namespace

void bind_training(py::module_& module) {
  bind_policy_batch(module);
  module.def("torque_spans", &torque_spans, py::arg("motors"), py::arg("speeds"), py::arg("strengths"),
             py::arg("out").noconvert());
  py::class_<TerrainBatch>(module, "TerrainBatch")
      .def(py::init<size_t, int>(), py::arg("robots"), py::arg("threads") = 1)
      .def("assign", &TerrainBatch::assign, py::arg("robot"), py::arg("boxes"))
      .def("heights", &TerrainBatch::heights, py::arg("xy"))
      .def("gaps", &TerrainBatch::gaps, py::arg("capsules"), py::arg("most_m"))
      .def("cast", &TerrainBatch::cast, py::arg("robot"), py::arg("origin"), py::arg("rays"), py::arg("legs"),
           py::arg("max_range_m"))
      .def("nearest", &TerrainBatch::nearest, py::arg("capsules"), py::arg("slots"));
  py::class_<LidarBatch>(module, "LidarBatch")
      .def(py::init<size_t, int>(), py::arg("robots"), py::arg("threads"))
      .def("reset", &LidarBatch::reset, py::arg("robot"), py::arg("settings"), py::arg("seed"), py::arg("working"))
      .def("sweep", &LidarBatch::sweep, py::arg("terrain"), py::arg("poses"), py::arg("believed"), py::arg("legs"),
           py::arg("ground_z"), py::arg("situations"), py::keep_alive<7, 1>())
      .def("grid", &LidarBatch::grid, py::arg("robot"));
}

}  // namespace go2::bindings
