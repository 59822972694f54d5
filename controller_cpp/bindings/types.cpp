// The enums and records that Python exchanges with the core.
#include <pybind11/native_enum.h>

#include "bindings/arrays.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "live/guardian.hpp"

namespace go2::bindings {
namespace {

/// `names` are in the order of the enum's values.
template <class Enum>
void bind_enum(py::module_& module, const char* name, Enum last, std::initializer_list<const char*> names) {
  if (names.size() != static_cast<size_t>(last) + 1) throw std::logic_error(std::string(name) + " lacks a name");
  py::native_enum<Enum> type(module, name, "enum.Enum");
  uint8_t next = 0;
  for (const char* member : names) type.value(member, static_cast<Enum>(next++));
  type.finalize();
}

void bind_enums(py::module_& module) {
  bind_enum(module, "Checksum", kLast<Checksum>, {"absent", "good", "bad"});
  bind_enum(module, "Source", kLast<Source>, {"navigation", "teleop", "remote"});
  bind_enum(
      module, "Limit", kLast<Limit>,
      {"none", "accelerating", "clamped", "degraded", "timed_out", "map_lost", "remote_lost", "halted", "not_walking"});
  bind_enum(module, "Trip", kLast<Trip>,
            {"none", "operator_stop", "stale_state", "invalid_state", "tilt", "joint_limit", "torque", "invalid_action",
             "late_inference", "motor_error", "motor_lost", "second_writer", "guardian"});
  bind_enum(module, "Mode", kLast<Mode>,
            {"passive", "standing_up", "standing", "walking", "lying_down", "emergency", "checking_joints"});
  bind_enum(module, "Request", kLast<Request>,
            {"stand", "walk", "lie_down", "halt", "resume", "emergency_stop", "reset", "check_joints"});
  bind_enum(module, "Verdict", kLast<Verdict>,
            {"accepted", "wrong_mode", "in_emergency", "no_state", "tilted", "uneven_ground", "not_owner", "unfit"});
  bind_enum(module, "MapState", kLast<MapState>, {"unused", "good", "stale", "unseen"});
  bind_enum(module, "SimAction", kLast<SimAction>, {"reset", "push", "score", "fault", "delay_map"});
  bind_enum(module, "Ownership", kLast<Ownership>,
            {"owned", "waiting", "shadow", "unguarded", "second_writer", "guardian"});
  bind_enum(module, "Concern", kLast<Concern>, {"none", "warning", "must_rest"});
  bind_enum(module, "Mounting", Mounting::b, {"a", "b"});
  bind_enum(module, "Watch", Watch::yielded, {"idle", "armed", "damping", "yielded"});
  bind_enum(module, "Layer", Layer::filled, {"mean", "top", "unknown", "upper_bound", "age", "filled"});
  bind_enum(module, "Term", Term::map,
            {"base_lin_vel", "base_ang_vel", "projected_gravity", "velocity_command", "joint_pos", "joint_vel",
             "last_action", "gait_phase", "swing_height", "map"});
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

}  // namespace

void bind_types(py::module_& module) {
  bind_enums(module);
  bind_record<Vec3>(module, "Vec3");
  bind_record<Quat>(module, "Quat")
      .def("yaw", &Quat::yaw)
      .def("tilt", &Quat::tilt)
      .def("rotate", &Quat::rotate, py::arg("vector"))
      .def("unrotate", &Quat::unrotate, py::arg("vector"))
      .def("inverse", &Quat::inverse)
      .def("__mul__", &Quat::operator*, py::arg("other"));
  bind_record<Pose>(module, "Pose").def("apply", &Pose::apply, py::arg("point"));
  bind_record<Interval>(module, "Interval").def("clamp", &Interval::clamp, py::arg("value"));
  bind_record<Twist>(module, "Twist");
  bind_record<Health>(module, "Health").def("reported", &Health::reported);
  bind_record<Remote>(module, "Remote");
  bind_record<RobotState>(module, "RobotState");
  bind_record<MotorCommand>(module, "MotorCommand");
  bind_record<Odometry>(module, "Odometry");
  bind_record<VelocityCommand>(module, "VelocityCommand").def("valid", &VelocityCommand::valid);
  bind_record<CommandRanges>(module, "CommandRanges").def("clamp", &CommandRanges::clamp, py::arg("twist"));
  bind_record<AppliedCommand>(module, "AppliedCommand");
  bind_record<Status>(module, "Status");
  bind_record<GridCell>(module, "GridCell").def("measured", &GridCell::measured).def("informed", &GridCell::informed);
  bind_record<Grid>(module, "Grid")
      .def("at", &Grid::at, py::arg("x"), py::arg("y"))
      .def("height", &Grid::height, py::arg("millimetres"))
      .def("heights", &grid_heights)
      .attr("CELL_M") = Grid::kCellM;
  bind_record<Subscribe>(module, "Subscribe");
  bind_record<ModeRequest>(module, "ModeRequest");
  bind_record<ModeAnswer>(module, "ModeAnswer");
  bind_record<DatagramCounts>(module, "DatagramCounts");
  bind_record<LoopStats>(module, "LoopStats");
  bind_record<Telemetry>(module, "Telemetry");
  bind_record<Heartbeat>(module, "Heartbeat");
  bind_record<GuardianAnswer>(module, "GuardianAnswer");
  bind_record<MapUpdate>(module, "MapUpdate");
  bind_record<Truth>(module, "Truth").def("base_at", &Truth::base_at, py::arg("time_s"));
  bind_record<Cloud>(module, "Cloud").def("points", [](const Cloud& cloud) {
    return Array<float>({static_cast<py::ssize_t>(std::min<size_t>(cloud.count, Cloud::kCapacity)), py::ssize_t{3}},
                        cloud.xyz.data());
  });
  bind_record<SimRequest>(module, "SimRequest");
  bind_record<Tally>(module, "Tally");
}

}  // namespace go2::bindings
