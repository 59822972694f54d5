// Terrain queries and lidars for many training robots at once.
#include <pybind11/stl.h>

#include <atomic>
#include <memory>
#include <thread>
#include <vector>

#include "bindings/arrays.hpp"
#include "bindings/modules.hpp"
#include "mapping/window.hpp"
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

/// Calls `work(robot)` once for each robot, on `threads` threads. It must not throw.
template <class Work>
void for_each_robot(py::ssize_t robots, int threads, const Work& work) {
  // Neighbours share cache lines, so each thread takes a run of them.
  constexpr py::ssize_t kRun = 8;
  std::atomic<py::ssize_t> next = 0;
  const auto take_runs = [&] {
    for (py::ssize_t first = next.fetch_add(kRun); first < robots; first = next.fetch_add(kRun))
      for (py::ssize_t robot = first; robot < std::min(first + kRun, robots); ++robot) work(robot);
  };
  std::vector<std::jthread> helpers;
  for (int i = 1; i < threads && i * kRun < robots; ++i) helpers.emplace_back(take_runs);
  take_runs();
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
  LidarBatch(size_t robots, const L1Settings& settings, MapLayout layout)
      : settings_(settings), layout_(std::move(layout)), lidars_(robots) {}

  void reset(size_t robot, uint64_t seed, bool working, double height_offset_m) {
    Lidar& lidar = lidars_.at(robot) = {};
    L1Settings settings = settings_;
    settings.height_offset_m += height_offset_m;
    if (working) lidar.emulator = std::make_unique<L1Emulator>(settings, seed);
  }

  /// One sweep each, then the policy's window.
  Array<float> step(const TerrainBatch& terrain, const Array<double>& poses, const Array<double>& q,
                    const Array<double>& legs, int threads) {
    const py::ssize_t robots = std::ssize(lidars_);
    if (terrain.size() != robots) throw py::value_error("terrain is for another number of robots");
    require_shape(poses, {robots, 7}, "poses");
    require_shape(q, {robots, kJoints}, "q");
    require_shape(legs, {robots, kAny, kCapsuleColumns}, "legs");
    Array<float> windows({robots, static_cast<py::ssize_t>(layout_.size())});
    for_each_robot(robots, threads, [&](py::ssize_t robot) {
      Joints angles{};
      std::copy_n(q.data(robot), kJoints, angles.begin());
      const Pose base{vec3_at(poses.data(robot)), quat_at(poses.data(robot) + 3)};
      Lidar& lidar = lidars_[robot];
      lidar.advance(terrain[robot], base, angles, capsules_of(legs, robot));
      sample_window(layout_, {&lidar.grid, lidar.grid.age_s, base}, {windows.mutable_data(robot), layout_.size()});
    });
    return windows;
  }

  Grid grid(size_t robot) const { return lidars_.at(robot).grid; }

 private:
  struct Lidar {
    std::unique_ptr<L1Emulator> emulator;
    Grid grid;
    double time_s = 0;

    void advance(const BoxTerrain& terrain, const Pose& base, const Joints& q, const std::vector<Capsule>& legs) {
      if (!emulator) return;
      time_s += L1Emulator::kSweepS;
      grid.age_s += L1Emulator::kSweepS;
      emulator->sweep(time_s, base, base, q, [&](const Vec3& origin, auto directions, auto ranges) {
        terrain.cast(origin, directions, legs, kMappedRangeM, ranges);
      });
      if (const Grid* fresh = emulator->deliver(time_s)) grid = *fresh;
    }
  };

  L1Settings settings_;
  MapLayout layout_;
  std::vector<Lidar> lidars_;
};

}  // namespace

void bind_training(py::module_& module) {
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
      .def(py::init<size_t, const L1Settings&, MapLayout>(), py::arg("robots"), py::arg("settings"), py::arg("layout"))
      .def("reset", &LidarBatch::reset, py::arg("robot"), py::arg("seed"), py::arg("working"),
           py::arg("height_offset_m") = 0.0)
      .def("step", &LidarBatch::step, py::arg("terrain"), py::arg("poses"), py::arg("q"), py::arg("legs"),
           py::arg("threads"))
      .def("grid", &LidarBatch::grid, py::arg("robot"));
}

}  // namespace go2::bindings
