// go2_deploy._core: the controller and its transports.
#include <system_error>

#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "live/live_loop.hpp"
#include "transport/sdk2.hpp"

namespace go2 {

GO2_FIELDS(DdsSettings, GO2_FIELD(library) GO2_FIELD(domain) GO2_FIELD(config_xml))

namespace bindings {
namespace {

/// The robot's end of SDK2, for the simulator.
struct RobotEnd {
  explicit RobotEnd(const DdsSettings& settings) : participant(settings) {}

  void publish(const RobotState& state) const { states.write(sdk2::encode(state)); }

  /// The newest command that was sound.
  const MotorCommand& newest() {
    if (const sdk2::LowCmd_* message = commands.take()) {
      const std::optional<MotorCommand> decoded = sdk2::decode(*message);
      ++(decoded ? accepted : rejected);
      command = decoded.value_or(command);
    }
    return command;
  }

  Participant participant;
  Participant::Writer<sdk2::LowState_> states{participant, sdk2::kLowStateTopic};
  Participant::Reader<sdk2::LowCmd_> commands{participant, sdk2::kLowCmdTopic};
  MotorCommand command;
  uint32_t accepted = 0, rejected = 0;
};

/// Reads unitree_mujoco's ground truth: the IMU site's position and velocity in the world.
struct SportModeReader {
  explicit SportModeReader(const DdsSettings& settings) : participant(settings) {}

  std::optional<std::pair<Vec3, Vec3>> take() {
    const sdk2::SportModeState_* message = states.take();
    if (message == nullptr) return std::nullopt;
    return std::pair{vec3_at(message->position), vec3_at(message->velocity)};
  }

  Participant participant;
  Participant::Reader<sdk2::SportModeState_> states{participant, sdk2::kSportModeStateTopic};
};

void bind_udp(py::module_& module) {
  module.def("controller_port", &controller_port, py::arg("domain"));
  module.def("simulator_port", &simulator_port, py::arg("domain"));
  module.def("map_port", &map_port, py::arg("domain"));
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

void bind_dds(py::module_& module) {
  bind_record<DdsSettings>(module, "DdsSettings");
  py::class_<RobotEnd>(module, "RobotEnd")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("publish", &RobotEnd::publish, py::arg("state"))
      .def("command", &RobotEnd::newest)
      .def_readonly("accepted", &RobotEnd::accepted)
      .def_readonly("rejected", &RobotEnd::rejected);
  py::class_<SportModeReader>(module, "SportModeReader")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("take", &SportModeReader::take);
  py::class_<LiveLoop>(module, "LiveLoop")
      .def(py::init<const CoreSettings&, const std::vector<PolicySpec>&, const DdsSettings&, const std::string&,
                    StepLog*>(),
           py::arg("settings"), py::arg("policies"), py::arg("dds"), py::arg("onnxruntime_library"),
           py::arg("log").none(true), py::keep_alive<1, 6>())
      .def("wind_down", &LiveLoop::wind_down)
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
  bind_recording(module);
  bind_udp(module);
  bind_dds(module);
  module.attr("LIDAR_MOUNTING") = go2::lidar_mounting();
  module.attr("STEP_S") = go2::kStepS;
  module.attr("IMU_POSITION_M") = py::make_tuple(go2::kImuPositionM.x, go2::kImuPositionM.y, go2::kImuPositionM.z);
}
