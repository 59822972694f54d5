// Batched terrain queries for the trainer.
#include <vector>

#include "bindings/arrays.hpp"
#include "sim/box_terrain.hpp"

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
  explicit TerrainBatch(size_t robots) : terrains_(robots) {}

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
    for (py::ssize_t robot = 0; robot < size(); ++robot)
      terrains_[robot].heights({xy.data(robot), 2 * points}, {out.mutable_data(robot), points});
    return out;
  }

  py::tuple nearest(const Array<double>& capsules, py::ssize_t slots) const {
    require_shape(capsules, {size(), kAny, kCapsuleColumns}, "capsules");
    const Box unused{{{0, 0, -10}, {}}, {0.1, 0.1, 0.1}};
    Array<double> boxes({size(), slots, kBoxColumns - 1});
    Array<int32_t> masks({size(), capsules.shape(1)});
    std::vector<const Box*> chosen(slots);
    for (py::ssize_t robot = 0; robot < size(); ++robot) {
      const std::vector<Capsule> body = capsules_of(capsules, robot);
      terrains_[robot].nearest(body, chosen, {masks.mutable_data(robot), body.size()});
      for (py::ssize_t k = 0; k < slots; ++k) {
        const auto& [pose, half, solid] = chosen[k] != nullptr ? *chosen[k] : unused;
        const auto& [p, q] = pose;
        std::ranges::copy(std::array{p.x, p.y, p.z, q.w, q.x, q.y, q.z, half.x, half.y, half.z},
                          boxes.mutable_data(robot, k));
      }
    }
    return py::make_tuple(boxes, masks);
  }

 private:
  std::vector<BoxTerrain> terrains_;
};

}  // namespace

void bind_training(py::module_& module) {
  py::class_<TerrainBatch>(module, "TerrainBatch")
      .def(py::init<size_t>(), py::arg("robots"))
      .def("assign", &TerrainBatch::assign, py::arg("robot"), py::arg("boxes"))
      .def("heights", &TerrainBatch::heights, py::arg("xy"))
      .def("nearest", &TerrainBatch::nearest, py::arg("capsules"), py::arg("slots"));
}

}  // namespace go2::bindings
