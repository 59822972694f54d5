// go2_deploy._core: the controller and its transports.
#include <system_error>

#include "bindings/for_robot.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "live/live_guardian.hpp"
#include "live/live_loop.hpp"

namespace go2 {

GO2_FIELDS(DdsSettings, library, domain, config_xml);
GO2_FIELDS(LinkSettings, shadow, require_guardian, sim_time, heartbeat_timeout_s);

namespace bindings {
namespace {

void bind_udp(py::module_& module) {
  module.def("controller_port", &controller_port, py::arg("domain"));
  module.def("simulator_port", &simulator_port, py::arg("domain"));
  module.def("map_port", &map_port, py::arg("domain"));
  module.def("guardian_port", &guardian_port, py::arg("domain"));
  py::class_<Endpoint>(module, "Endpoint")
      .def(py::init<uint16_t>(), py::arg("port") = 0)
      .def("send", &Endpoint::send, py::arg("port"), py::arg("message"))
      .def(
          "publish", [](Endpoint& self, const Message& message) { self.publish(monotonic_s(), message); },
          py::arg("message"))
      .def("receive",
           [](Endpoint& self) {
             const Message* message = self.receive(monotonic_s());
             return message != nullptr ? std::optional(*message) : std::nullopt;
           })
      .def("sender_port", &Endpoint::sender_port)
      .def("sender_boot_id", &Endpoint::sender_boot_id)
      .def("fileno", &Endpoint::descriptor)
      .def_property_readonly("counts", &Endpoint::counts);
}

void bind_live(py::module_& module) {
  bind_record<DdsSettings>(module, "DdsSettings");
  bind_record<LinkSettings>(module, "LinkSettings");
  py::class_<LiveGuardian>(module, "Guardian")
      .def(py::init(&make_for<LiveGuardian, const DdsSettings&, double, double, bool, bool>), py::arg("robot"),
           py::arg("dds"), py::arg("timeout_s"), py::arg("damping_kd"), py::arg("take_over") = false,
           py::arg("sim_time") = false)
      .def("ask_to_leave", &LiveGuardian::ask_to_leave, py::arg("times"))
      .def("has_left", &LiveGuardian::has_left)
      .def("watch", &LiveGuardian::watch)
      .def("takeovers", &LiveGuardian::takeovers);
  py::class_<Ticker>(module, "Ticker")
      .def(py::init())
      .def("wait", &Ticker::wait, py::call_guard<py::gil_scoped_release>())
      .def("lateness_quantile_s", &Ticker::lateness_quantile_s, py::arg("quantile"));
  py::class_<LiveLoop>(module, "LiveLoop")
      .def(py::init(&make_for<LiveLoop, const CoreSettings&, const Lineup&, const DdsSettings&, const std::string&,
                              const LinkSettings&, StepLog*>),
           py::arg("robot"), py::arg("settings"), py::arg("lineup"), py::arg("dds"), py::arg("onnxruntime_library"),
           py::arg("link"), py::arg("log").none(true), py::keep_alive<1, 8>())
      .def("wind_down", &LiveLoop::wind_down, py::arg("request"))
      .def("stop", &LiveLoop::stop, py::call_guard<py::gil_scoped_release>())
      .def("telemetry", &LiveLoop::telemetry)
      .def("failure", &LiveLoop::failure)
      .def("lateness_quantile_s", &LiveLoop::lateness_quantile_s, py::arg("quantile"));
}

void system_error_as_os_error(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const std::system_error& error) {
    py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), error.what()));
  }
}

}  // namespace
}  // namespace bindings
}  // namespace go2

PYBIND11_MODULE(_core, module) {
  using namespace go2::bindings;
  py::register_local_exception_translator(system_error_as_os_error);
  bind_types(module);
  bind_policy(module);
  bind_mpc(module);
  bind_lineup(module);
  bind_recording(module);
  bind_udp(module);
  bind_live(module);
  bind_real_map(module);
  bind_emulated_robot(module);
  bind_services(module);
  bind_listeners(module);
  module.def("lidar_mounting", &go2::lidar_mounting, py::arg("mounting"));
  module.attr("LIDAR_MOUNTING") = go2::lidar_mounting();
  module.attr("SWEEP_S") = go2::sweep_duration_s();
  module.attr("DRIVING_TORQUE_NM") = go2::kDrivingTorqueNm;
  module.attr("NO_LOAD_SPEED") = go2::kNoLoadSpeed;
  module.attr("STEP_S") = go2::kStepS;
  module.attr("IMU_POSITION_M") = py::make_tuple(go2::kImuPositionM.x, go2::kImuPositionM.y, go2::kImuPositionM.z);
}
