// A policy's description, and the pieces that run it, for loading, checking and measuring.
#include "bench/tick_benchmark.hpp"
#include "bindings/arrays.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "controllers/policy/model.hpp"
#include "robots/motor.hpp"

namespace go2 {

GO2_FIELDS(TickTimes, bare_inference_s, policy_tick_s, observation_s, estimator_s, allocations);

namespace bindings {

void bind_policy(py::module_& module) {
  bind_record<CoreSettings>(module, "CoreSettings");
  bind_record<MotorSpec>(module, "MotorSpec")
      .def("torque_nm", &MotorSpec::torque_nm, py::arg("wanted_nm"), py::arg("speed"));
  bind_record<MapChannel>(module, "MapChannel");
  bind_record<MapLayout>(module, "MapLayout");
  bind_record<TrimSpec>(module, "TrimSpec");
  bind_record<TermSpec>(module, "TermSpec").def("size", [](const TermSpec& term) { return term.size(kJoints); });
  bind_record<InputSpec>(module, "InputSpec");
  bind_record<TensorSpec>(module, "TensorSpec").def("size", &TensorSpec::size);
  py::class_<ModelSpec>(module, "ModelSpec")
      .def(py::init([](const py::bytes& onnx, std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs) {
             return ModelSpec{onnx, std::move(inputs), std::move(outputs)};
           }),
           py::arg("onnx"), py::arg("inputs"), py::arg("outputs"))
      .def_readonly("inputs", &ModelSpec::inputs)
      .def_readonly("outputs", &ModelSpec::outputs);
  bind_record<JointSpec>(module, "JointSpec")
      .def("target_rad", &JointSpec::target_rad, py::arg("action"))
      .def("next_target_rad", &JointSpec::next_target_rad, py::arg("last_rad"), py::arg("action"));
  bind_record<PolicySpec>(module, "PolicySpec")
      .def("needs_map", &PolicySpec::needs_map)
      .def("knows_damage", &PolicySpec::knows_damage);

  py::class_<Observer>(module, "Observer")
      .def(py::init<const PolicySpec&>(), py::arg("policy"))
      .def(
          "observe",
          [](Observer& observer, const Status& status, double gait_time_s, const Joints& last_action,
             const Grid& grid) {
            const MapView map{&grid, grid.age_s, status.odometry.pose, status.odometry.ground_z};
            return to_array(observer.observe({situation_of(status, map), gait_time_s, last_action}));
          },
          py::arg("status"), py::arg("gait_time_s"), py::arg("last_action"), py::arg("grid"));
  py::class_<Model>(module, "Model")
      .def(py::init<const std::string&, const ModelSpec&>(), py::arg("library"), py::arg("spec"))
      .def(
          "run",
          [](Model& model, const Array<float>& inputs) {
            model.load({inputs.data(), static_cast<size_t>(inputs.size())});
            return to_array(model.run());
          },
          py::arg("inputs"));
  module.def(
      "sample_window",
      [](const MapLayout& layout, const Grid& grid, const Status& status) {
        std::vector<float> values(layout.size());
        sample_window(layout, {&grid, status.map_age_s, status.odometry.pose, status.odometry.ground_z}, values);
        return to_array(std::span<const float>(values));
      },
      py::arg("layout"), py::arg("grid"), py::arg("status"));
}

void bind_lineup(py::module_& module) {
  bind_record<Seats>(module, "Seats");
  bind_record<Lineup>(module, "Lineup");
  bind_record<TickTimes>(module, "TickTimes");
  module.def("time_policy_ticks", &time_policy_ticks, py::arg("lineup"), py::arg("library"), py::arg("ticks"));
}

}  // namespace bindings
}  // namespace go2
