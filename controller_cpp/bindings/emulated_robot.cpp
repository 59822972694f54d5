// The robot's side of SDK2, which the simulator plays.
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "live/direct_link.hpp"
#include "robots/catalogue/catalogue.hpp"
#include "robots/go2/sdk2.hpp"
#include "transport/dds/codec.hpp"
#include "transport/dds/dds.hpp"
#include "transport/dds/ros_messages.hpp"

namespace go2::bindings {
namespace {

/// The robot's end of SDK2, for the simulator.
struct RobotEnd {
  RobotEnd(const DdsSettings& settings, RobotKind robot, bool sim_time) : participant(settings) {
    const Codec& codec = *robot_of(robot).codec;
    side = sim_time ? std::make_unique<DirectRobotSide>(codec, participant, direct_link_port(settings.domain))
                    : codec.open_robot_side(participant);
  }

  Participant participant;
  std::unique_ptr<RobotSide> side;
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
      .def(py::init<const DdsSettings&, RobotKind, bool>(), py::arg("dds"),
           py::arg_v("robot", RobotKind::go2, "RobotKind.go2"), py::arg("sim_time") = false)
      .def(
          "publish", [](RobotEnd& self, const RobotState& state) { self.side->publish(state); }, py::arg("state"))
      .def("command", [](RobotEnd& self) { return self.side->command(); })
      .def(
          "await_command", [](RobotEnd& self, double timeout_s) { return self.side->await_command(timeout_s); },
          py::arg("timeout_s"))
      .def_property_readonly("accepted", [](const RobotEnd& self) { return self.side->accepted; })
      .def_property_readonly("rejected", [](const RobotEnd& self) { return self.side->rejected; });

  py::class_<Onboard>(module, "Onboard")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("command", &Onboard::command, py::arg("motors"))
      .def("cloud", &Onboard::cloud, py::arg("cloud"))
      .def("odometry", &Onboard::odometry, py::arg("position"));
}

}  // namespace go2::bindings
