// Readers of the robot's topics that never write, for `go2 doctor` and for unitree_mujoco's ground truth.
#include <map>
#include <thread>

#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "live/ticker.hpp"
#include "robots/catalogue/catalogue.hpp"
#include "robots/go2/sdk2.hpp"
#include "transport/dds/codec.hpp"
#include "transport/dds/dds.hpp"
#include "transport/dds/ros_messages.hpp"

namespace go2 {

struct Heard {
  std::vector<RobotState> states;
  std::vector<double> arrivals_s;
  std::map<uint64_t, int> commands_by_writer;
  std::vector<RawCloud> clouds;
  std::string cloud_error;
};
GO2_FIELDS(Heard, states, arrivals_s, commands_by_writer, clouds, cloud_error);

namespace bindings {
namespace {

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

/// Collects what the robot and other programs send.
struct Listener {
  static constexpr Delivery kDeep{.depth = 64};

  explicit Listener(const DdsSettings& settings) : participant(settings) {}

  void take_all(Heard& heard) {
    while (const auto* state = states.take()) {
      heard.states.push_back(sdk2::decode(*state));
      heard.arrivals_s.push_back(monotonic_s());
    }
    while (commands.take() != nullptr) ++heard.commands_by_writer[commands.writer()];
    while (const auto* cloud = clouds.take()) {
      try {
        heard.clouds.push_back(sdk2::decode(*cloud));
      } catch (const std::invalid_argument& error) {
        heard.cloud_error = error.what();
      }
    }
  }

  /// Only what arrives from now on.
  Heard listen(double duration_s) {
    Heard heard;
    take_all(heard);
    heard = {};
    for (const double end_s = monotonic_s() + duration_s; monotonic_s() < end_s; take_all(heard))
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    return heard;
  }

  Participant participant;
  Participant::Reader<sdk2::LowState_> states{participant, sdk2::kLowStateTopic, kDeep};
  Participant::Reader<sdk2::LowCmd_> commands{participant, sdk2::kLowCmdTopic, kDeep};
  Participant::Reader<sdk2::PointCloud2_> clouds{participant, sdk2::kCloudTopic, kDeep};
};

}  // namespace

void bind_listeners(py::module_& module) {
  py::class_<SportModeReader>(module, "SportModeReader")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("take", &SportModeReader::take);
  module.def(
      "hears",
      [](RobotKind robot, const DdsSettings& dds, double timeout_s) {
        Participant participant(dds);
        const auto states = robot_of(robot).codec->open_states(participant, 1);
        states->wait(timeout_s);
        return states->take().has_value();
      },
      py::arg("robot"), py::arg("dds"), py::arg("timeout_s"), py::call_guard<py::gil_scoped_release>());

  bind_record<Heard>(module, "Heard");
  py::class_<Listener>(module, "Listener")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("listen", &Listener::listen, py::arg("duration_s"), py::call_guard<py::gil_scoped_release>());
}

}  // namespace bindings
}  // namespace go2
