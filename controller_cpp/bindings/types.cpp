// The enums and records that Python exchanges with the core.
#include <pybind11/native_enum.h>

#include "bindings/arrays.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "controllers/policy/policy_spec.hpp"
#include "estimation/estimator.hpp"
#include "estimation/robot_clock.hpp"
#include "live/guardian.hpp"
#include "mapping/ground.hpp"
#include "robots/catalogue/catalogue.hpp"

namespace go2 {

GO2_NAMES(Watch, idle, armed, damping, yielded);

}  // namespace go2

namespace go2::bindings {
namespace {

template <class... Enum>
void bind_enums(py::module_& module) {
  const auto bind = [&]<class One>(Names<One> names) {
    py::native_enum<One> type(module, names.kType, "enum.Enum");
    for (const auto& [name, value] : names.kAll) type.value(name, value);
    type.finalize();
  };
  (bind(Names<Enum>{}), ...);
}

/// (mean, top, bound) by (y, x), in metres; NaN where unknown.
Array<float> grid_heights(const Grid& grid) {
  Array<float> heights({3, Grid::kSide, Grid::kSide});
  float* next = heights.mutable_data();
  for (const auto layer : {&GridCell::mean_mm, &GridCell::top_mm, &GridCell::bound_mm})
    for (const GridCell& cell : grid.cells)
      *next++ = cell.*layer == GridCell::kUnknown ? NAN : static_cast<float>(grid.height(cell.*layer));
  return heights;
}

/// From the mean, the top and the bound of each cell, and its age.
void set_cells(Grid& grid, const Array<int16_t>& millimetres, const Array<uint16_t>& ages_ms) {
  const auto count = std::ssize(grid.cells);
  require_shape(millimetres, {count, 3}, "millimetres");
  require_shape(ages_ms, {count}, "ages_ms");
  for (py::ssize_t i = 0; i < count; ++i)
    grid.cells[i] = {millimetres.at(i, 0), millimetres.at(i, 1), millimetres.at(i, 2), ages_ms.at(i)};
}

/// For each bearing: how far away the obstacle is, whether that is a brink, and where the known ground ends.
Array<double> follow_lanes(Grid grid, const Odometry& odometry, const Array<double>& bearings_rad,
                           const Abilities& abilities) {
  require_shape(bearings_rad, {kAny}, "bearings_rad");
  // The odometry has drifted since an older cell was seen, so a wall from the last visit would stand in the way.
  constexpr uint16_t kOldestMs = 10'000;
  std::ranges::replace_if(grid.cells, [](const GridCell& cell) { return cell.age_ms > kOldestMs; }, GridCell{});
  Array<double> found({bearings_rad.shape(0), py::ssize_t{3}});
  const MapView view{&grid, 0, odometry.pose, odometry.ground_z};
  {
    const py::gil_scoped_release unlocked;  // or the bridge's commands would wait for the scan
    for (py::ssize_t i = 0; i < bearings_rad.shape(0); ++i) {
      const Lane lane =
          lane_from_the_feet(view, odometry.soles, odometry.pose.orientation.yaw() + bearings_rad.at(i), 0, abilities);
      const double at_brink = lane.barrier == Finding::too_deep || lane.barrier == Finding::too_wide ? 1 : 0;
      std::ranges::copy(std::array{lane.barrier_m, at_brink, lane.ends_m}, found.mutable_data(i));
    }
  }
  return found;
}

}  // namespace

void bind_types(py::module_& module) {
  bind_enums<Checksum, Source, Limit, Trip, Mode, Request, Verdict, MapState, SimAction, Ownership, Concern, Footing,
             Mounting, Watch, Layer, Term, RobotKind, Seat, Runaway, Underfoot, Finding>(module);
  bind_record<Vec3>(module, "Vec3");
  bind_record<Quat>(module, "Quat")
      .def_static("from_angles", &Quat::from_angles, py::arg("roll_rad"), py::arg("pitch_rad"), py::arg("yaw_rad"))
      .def("yaw", &Quat::yaw)
      .def("tilt", &Quat::tilt)
      .def("rotate", &Quat::rotate, py::arg("vector"))
      .def("unrotate", &Quat::unrotate, py::arg("vector"))
      .def("inverse", &Quat::inverse)
      .def("__mul__", &Quat::operator*, py::arg("other"));
  bind_record<Pose>(module, "Pose").def("apply", &Pose::apply, py::arg("point"));
  bind_record<Interval>(module, "Interval").def("clamp", &Interval::clamp, py::arg("value"));
  bind_record<LinkInertia>(module, "LinkInertia");
  bind_record<Bone>(module, "Bone");
  bind_record<FootShape>(module, "FootShape");
  bind_record<Skeleton>(module, "Skeleton");
  py::class_<RobotSpec>(module, "RobotSpec")
      .def_readonly("range_rad", &RobotSpec::range_rad)
      .def("excess_rad", &RobotSpec::excess_rad, py::arg("joint"), py::arg("q"))
      .def_readonly("rated_torque_nm", &RobotSpec::rated_torque_nm)
      .def_readonly("no_load_speed", &RobotSpec::no_load_speed)
      .def_readonly("must_balance", &RobotSpec::must_balance)
      .def_property_readonly("skeleton", [](const RobotSpec& robot) { return *robot.skeleton; });
  module.def("robot_spec", &robot_of, py::arg("kind"), py::return_value_policy::reference);
  bind_record<Posture>(module, "Posture");
  bind_record<PostureRanges>(module, "PostureRanges").def("clamp", &PostureRanges::clamp, py::arg("posture"));
  bind_record<Twist>(module, "Twist");
  module.def("within_speed", &within_speed, py::arg("twist"), py::arg("speed"));
  bind_record<Health>(module, "Health").def("reported", &Health::reported);
  bind_record<Remote>(module, "Remote");
  bind_record<RobotState>(module, "RobotState");
  bind_record<Damage>(module, "Damage");
  bind_record<MotorCommand>(module, "MotorCommand");
  bind_record<Odometry>(module, "Odometry").def("sure", &Odometry::sure);
  module.def("robot_time_s", &robot_time_s, py::arg("before"), py::arg("after"), py::arg("waited_s"));
  py::class_<QuadrupedEstimator>(module, "QuadrupedEstimator")
      .def(py::init())
      .def("update", &QuadrupedEstimator::update, py::arg("dt_s"), py::arg("state"))
      .def("flex_rad_per_nm", &QuadrupedEstimator::flex_rad_per_nm)
      .def("odometry", &QuadrupedEstimator::odometry);
  bind_record<VelocityCommand>(module, "VelocityCommand").def("valid", &VelocityCommand::valid);
  bind_record<CommandRanges>(module, "CommandRanges").def("clamp", &CommandRanges::clamp, py::arg("twist"));
  bind_record<AppliedCommand>(module, "AppliedCommand");
  bind_record<Status>(module, "Status");
  bind_record<GridCell>(module, "GridCell").def("measured", &GridCell::measured).def("informed", &GridCell::informed);
  bind_record<Grid>(module, "Grid")
      .def("at", &Grid::at, py::arg("x"), py::arg("y"))
      .def("height", &Grid::height, py::arg("millimetres"))
      .def("heights", &grid_heights)
      .def("set_cells", &set_cells, py::arg("millimetres"), py::arg("ages_ms"))
      .attr("CELL_M") = Grid::kCellM;
  bind_record<Abilities>(module, "Abilities");
  module.def("follow_lanes", &follow_lanes, py::arg("grid"), py::arg("odometry"), py::arg("bearings_rad"),
             py::arg("abilities"));
  module.attr("LANE_M") = Lane::kLengthM;
  bind_record<Subscribe>(module, "Subscribe");
  bind_record<ModeRequest>(module, "ModeRequest");
  bind_record<PolicyRequest>(module, "PolicyRequest");
  module.attr("MOST_POLICIES") = kMostPolicies;
  module.attr("POLICY_NAME_BYTES") = PolicyName{}.size();
  bind_record<ModeAnswer>(module, "ModeAnswer");
  bind_record<DatagramCounts>(module, "DatagramCounts");
  bind_record<LoopStats>(module, "LoopStats");
  bind_record<Telemetry>(module, "Telemetry");
  bind_record<Heartbeat>(module, "Heartbeat");
  bind_record<GuardianAnswer>(module, "GuardianAnswer");
  bind_record<StopButton>(module, "StopButton");
  bind_record<OperatorHeartbeat>(module, "OperatorHeartbeat");
  bind_record<MapUpdate>(module, "MapUpdate");
  bind_record<Truth>(module, "Truth").def("base_at", &Truth::base_at, py::arg("time_s"));
  bind_record<Cloud::Part>(module, "CloudPart");
  bind_record<Cloud>(module, "Cloud").def("points", [](const Cloud& cloud) {
    return Array<float>({static_cast<py::ssize_t>(std::min<size_t>(cloud.count, Cloud::kCapacity)), py::ssize_t{3}},
                        cloud.xyz.data());
  });
  bind_record<Bodies>(module, "Bodies")
      .def("rows",
           [](const Bodies& bodies) {
             const auto count = static_cast<py::ssize_t>(std::min<size_t>(bodies.count, Bodies::kCapacity));
             return Array<float>({count, py::ssize_t{Bodies::kNumbers}}, bodies.poses.data());
           })
      .attr("CAPACITY") = Bodies::kCapacity;
  bind_record<SimRequest>(module, "SimRequest");
  bind_record<Refusal>(module, "Refusal");
  bind_record<Progress>(module, "Progress");
  bind_record<Tally>(module, "Tally");
}

}  // namespace go2::bindings
