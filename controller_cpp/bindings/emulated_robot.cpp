// The robot's side of SDK2, which the simulator plays.
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "robots/go2/sdk2.hpp"
#include "transport/dds/dds.hpp"
#include "transport/dds/ros_messages.hpp"

namespace go2::bindings {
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

/// What a real robot's own computers write.
struct Onboard {
  explicit Onboard(const DdsSettings& settings) : participant(settings) {}

  void command(const MotorCommand& motors) const { commands.write(sdk2::encode(motors)); }
  void cloud(const RawCloud& points) const { clouds.write(sdk2::CloudMessage(points).message); }
  void odometry(const Vec3& position) const {
    sdk2::SportModeState_ message{};
    for (int axis = 0; axis < 3; ++axis) message.position[axis] = static_cast<float>(position[axis]);
    sport_states.write(message);
  }

  Participant participant;
  Participant::Writer<sdk2::LowCmd_> commands{participant, sdk2::kLowCmdTopic};
  Participant::Writer<sdk2::PointCloud2_> clouds{participant, sdk2::kCloudTopic};
  Participant::Writer<sdk2::SportModeState_> sport_states{participant, sdk2::kSportModeStateTopic};
};

}  // namespace

void bind_emulated_robot(py::module_& module) {
  py::class_<RobotEnd>(module, "RobotEnd")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("publish", &RobotEnd::publish, py::arg("state"))
      .def("command", &RobotEnd::newest)
      .def(
          "await_command", [](RobotEnd& self, double timeout_s) { return self.commands.wait(timeout_s); },
          py::arg("timeout_s"))
      .def_readonly("accepted", &RobotEnd::accepted)
      .def_readonly("rejected", &RobotEnd::rejected);
  py::class_<Onboard>(module, "Onboard")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("command", &Onboard::command, py::arg("motors"))
      .def("cloud", &Onboard::cloud, py::arg("cloud"))
      .def("odometry", &Onboard::odometry, py::arg("position"));
}

}  // namespace go2::bindings
