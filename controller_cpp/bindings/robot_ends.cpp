// The rest of SDK2, for the simulator, the doctor and the take-over.
#include <map>
#include <thread>

#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "live/ticker.hpp"
#include "transport/dds.hpp"
#include "transport/ros_messages.hpp"
#include "transport/sdk2.hpp"

namespace go2 {

/// A request, or its reply.
struct Call {
  int64_t id = 0, api_id = 0;
  std::string json;
  int32_t code = 0;
};

struct Heard {
  std::vector<RobotState> states;
  std::vector<double> arrivals_s;
  std::map<uint64_t, int> commands_by_writer;
  std::vector<RawCloud> clouds;
  std::string cloud_error;
};

// clang-format off
#define F GO2_FIELD
GO2_FIELDS(Call, F(id) F(api_id) F(json) F(code))
GO2_FIELDS(Heard, F(states) F(arrivals_s) F(commands_by_writer) F(clouds) F(cloud_error))
#undef F
// clang-format on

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

/// Another program's text may be anything, and Python's must be UTF-8.
std::string ascii(const char* characters) {
  std::string text = sdk2::text(characters);
  std::ranges::replace_if(text, [](unsigned char c) { return c > 127; }, '?');
  return text;
}

Call call_of(const sdk2::Request_& request) { return {request.id, request.api_id, ascii(request.parameter)}; }
Call call_of(const sdk2::Response_& reply) { return {reply.id, reply.api_id, ascii(reply.data), reply.code}; }

/// One end of a service: the client's writes requests, and the server's responses.
template <class Out, class In>
struct RpcEnd {
  static constexpr bool kClient = std::is_same_v<Out, sdk2::Request_>;
  static constexpr Delivery kDelivery{.depth = 32, .reliable = true};

  RpcEnd(const DdsSettings& settings, const std::string& service)
      : participant(settings),
        in(participant, "rt/api/" + service + (kClient ? "/response" : "/request"), kDelivery),
        out(participant, "rt/api/" + service + (kClient ? "/request" : "/response"), kDelivery) {}

  void send(Call call) const {
    if constexpr (kClient) {
      out.write({.id = call.id, .api_id = call.api_id, .parameter = call.json.data()});
    } else {
      out.write({.id = call.id, .api_id = call.api_id, .code = call.code, .data = call.json.data()});
    }
  }
  std::optional<Call> take() {
    const In* message = in.take();
    return message != nullptr ? std::optional(call_of(*message)) : std::nullopt;
  }

  static void bind(py::module_& module, const char* name) {
    py::class_<RpcEnd>(module, name)
        .def(py::init<const DdsSettings&, const std::string&>(), py::arg("dds"), py::arg("service"))
        .def("send", &RpcEnd::send, py::arg("call"))
        .def("take", &RpcEnd::take);
  }

  Participant participant;
  Participant::Reader<In> in;
  Participant::Writer<Out> out;
};

/// It has no writer.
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

void bind_robot_ends(py::module_& module) {
  py::class_<RobotEnd>(module, "RobotEnd")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("publish", &RobotEnd::publish, py::arg("state"))
      .def("command", &RobotEnd::newest)
      .def_readonly("accepted", &RobotEnd::accepted)
      .def_readonly("rejected", &RobotEnd::rejected);
  py::class_<SportModeReader>(module, "SportModeReader")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("take", &SportModeReader::take);
  py::class_<Onboard>(module, "Onboard")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("command", &Onboard::command, py::arg("motors"))
      .def("cloud", &Onboard::cloud, py::arg("cloud"))
      .def("odometry", &Onboard::odometry, py::arg("position"));
  bind_record<Call>(module, "Call");
  RpcEnd<sdk2::Request_, sdk2::Response_>::bind(module, "RpcClient");
  RpcEnd<sdk2::Response_, sdk2::Request_>::bind(module, "RpcServer");
  bind_record<Heard>(module, "Heard");
  py::class_<Listener>(module, "Listener")
      .def(py::init<const DdsSettings&>(), py::arg("dds"))
      .def("listen", &Listener::listen, py::arg("duration_s"), py::call_guard<py::gil_scoped_release>());
}

}  // namespace bindings
}  // namespace go2
