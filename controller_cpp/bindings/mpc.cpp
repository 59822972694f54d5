// An MPC's description, and its planner and dynamics for tests and benchmarks.
#include "bindings/arrays.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "controllers/mpc/planner.hpp"
#include "robots/catalogue/catalogue.hpp"
#include "robots/multibody.hpp"

namespace go2 {

void bindings::bind_mpc(py::module_& module) {
  bind_record<GaitSpec>(module, "GaitSpec");
  bind_record<SteppingSpec>(module, "SteppingSpec");
  bind_record<TrunkState>(module, "TrunkState");
  bind_record<PlanningSpec>(module, "PlanningSpec");
  bind_record<TrackingSpec>(module, "TrackingSpec");
  bind_record<JointModel>(module, "JointModel");
  bind_record<MpcSpec>(module, "MpcSpec")
      .def("needs_map", &MpcSpec::needs_map)
      .def("knows_damage", [](const MpcSpec& /*spec*/) { return false; });
  module.attr("MAX_STAGES") = kMaxStages;

  py::class_<Planner>(module, "Planner")
      .def(py::init([](RobotKind robot, const MpcSpec& spec) {
             return std::make_unique<Planner>(*robot_of(robot).skeleton, spec.planning,
                                              daqp::open(spec.solver_library));
           }),
           py::arg("robot"), py::arg("spec"))
      .def(
          "solve",
          [](Planner& planner, const Array<float>& problem) {
            planner.load({problem.data(), static_cast<size_t>(problem.size())});
            return to_array(planner.run());
          },
          py::arg("problem"))
      .def("program", [](const Planner& planner) {
        const auto& [hessian, gradient, rows, lower, upper] = planner.program();
        return std::array{hessian, gradient, rows, lower, upper};
      });

  bind_record<Spatial>(module, "Spatial");
  module.def(
      "inverse_dynamics",
      [](RobotKind robot, const Pose& base, const Spatial& velocity, const Spatial& acceleration,
         const std::array<Joints, 3>& joints) {
        const Multibody body(*robot_of(robot).skeleton, base, velocity, joints[0], joints[1]);
        const Multibody::Effort effort = body.effort(acceleration, joints[2]);
        return py::dict(py::arg("torque_nm") = effort.torque_nm, py::arg("load") = effort.load,
                        py::arg("centre") = body.centre(), py::arg("momentum") = body.momentum(),
                        py::arg("inertia") = body.inertia().rows, py::arg("foot") = body.foot(0).pose,
                        py::arg("foot_jacobian") = body.foot(0).jacobian.columns,
                        py::arg("foot_acceleration") = effort.foot_acceleration[0]);
      },
      py::arg("robot"), py::arg("base"), py::arg("velocity"), py::arg("acceleration"), py::arg("joints"));
}

}  // namespace go2
