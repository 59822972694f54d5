// The core, the L1 emulator and the mapper as a WebAssembly module. The page brings the physics and runs the models.
#include <emscripten/bind.h>

#include "controllers/lineup/lineup.hpp"
#include "controllers/mpc/planner.hpp"
#include "recording/step_log.hpp"
#include "robots/catalogue/catalogue.hpp"
#include "robots/motor.hpp"
#include "sim/l1_emulator.hpp"

extern "C" void daqp_quadprog(go2::daqp::Result* result, go2::daqp::Problem* problem, void* settings);

namespace go2 {
namespace {

using emscripten::val;

template <class T>
void assign(T& out, const val& from) {
  if constexpr (std::is_enum_v<T>) {
    out = static_cast<T>(from.as<int>());
  } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::string>) {
    out = from.as<T>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    out = static_cast<T>(from.as<double>());
  } else if constexpr (std::ranges::range<T>) {
    if constexpr (requires { out.resize(0); }) out.resize(from["length"].as<size_t>());
    for (size_t i = 0; i < out.size(); ++i) assign(out[i], from[i]);
  } else {
    Fields<T>::each([&](const char* name, auto member) { assign(out.*member, from[name]); });
  }
}

template <class T>
T converted(const val& from) {
  T out{};
  assign(out, from);
  return out;
}

/// It is valid until the next call into this module.
template <class T>
val view(const T* values, size_t count) {
  return val(emscripten::typed_memory_view(count, values));
}

Lineup lineup_of(const val& given) {
  Lineup lineup{.seats = converted<Seats>(given["seats"])};
  for (const val& spec : emscripten::vecFromJSArray<val>(given["controllers"])) {
    if (spec["model"].isUndefined()) {
      lineup.controllers.emplace_back(converted<MpcSpec>(spec));
    } else {
      lineup.controllers.emplace_back(converted<PolicySpec>(spec));
    }
  }
  return lineup;
}

class PageRobot {
 public:
  PageRobot(int kind, const val& settings, const val& lineup, const val& motors, unsigned seed)
      : robot_(robot_of(static_cast<RobotKind>(kind))),
        joints_(robot_.joints),
        lineup_(lineup_of(lineup)),
        core_(robot_, converted<CoreSettings>(settings),
              make_controllers(robot_, converted<CoreSettings>(settings), lineup_), lineup_.seats),
        motors_(converted<std::vector<MotorSpec>>(motors)),
        lidar_({}, seed),
        sensors_(3 * joints_ + 10) {
    for (size_t p = 0; p < lineup_.controllers.size(); ++p) {
      if (const auto* mpc = std::get_if<MpcSpec>(&lineup_.controllers[p])) {
        planner_.emplace(*robot_.skeleton, mpc->planning, &daqp_quadprog);
      } else {
        answers_[p].resize(total_size(std::get<PolicySpec>(lineup_.controllers[p]).model.outputs));
      }
    }
  }

  /// For the page to fill before each step: q, dq and torque, the quaternion, the gyroscope and the accelerometer.
  val sensors() const { return view(sensors_.data(), sensors_.size()); }
  /// What each motor delivers under the last step's command, at the angles and speeds in `sensors`.
  val torques() {
    for (int j = 0; j < joints_; ++j) {
      const double speed = sensors_[joints_ + j];
      torques_nm_[j] = motors_[j].torque_nm(wanted_torque_nm(outputs_->motors, j, sensors_[j], speed), speed);
    }
    return view(torques_nm_.data(), joints_);
  }
  val question(size_t policy) const {
    const std::span<const float> inputs = outputs_->job.value_or(Job{}).tensors.at(policy);
    return view(inputs.data(), inputs.size());
  }
  val answer(size_t policy) const { return view(answers_.at(policy).data(), answers_[policy].size()); }

  void command(double vx, double vy, double wz) { velocities_ = {{.twist = {vx, vy, wz}, .source = Source::teleop}}; }
  void posture(double height_m, double pitch_rad) { posture_ = Posture{.height_m = height_m, .pitch_rad = pitch_rad}; }
  void cut_power(size_t joint) { motors_.at(joint).strength = 0; }
  void request(int request) { requests_.push_back(static_cast<Request>(request)); }

  /// True if the models must answer their questions before the next step.
  bool step(double now_s) {
    now_s_ = now_s;
    const double* next = sensors_.data();
    RobotState state;
    for (Joints* joints : {&state.q, &state.dq, &state.torque})
      for (int j = 0; j < joints_; ++j) (*joints)[j] = *next++;
    for (int j = 0; j < joints_; ++j) {
      state.dq[j] = motors_[j].sensed_speed(state.dq[j]);
      state.torque[j] = motors_[j].sensed_torque_nm(state.torque[j]);
    }
    state.orientation = quat_at(next);
    state.gyro = vec3_at(next + 4);
    state.accelerometer = vec3_at(next + 7);
    advance({&state,
             lidar_.deliver(now_s),
             nullptr,
             velocities_,
             requests_,
             Ownership::owned,
             {},
             posture_ ? &*posture_ : nullptr});
    posture_.reset();
    velocities_.clear();
    requests_.clear();
    return outputs_->job.has_value();
  }

  /// `cast(origin, directions)` returns the ranges.
  void sweep(const val& true_base, const val& cast) {
    const Status& status = core_.status();
    lidar_.sweep(now_s_, converted<Pose>(true_base), status.odometry.pose, status.state.q,
                 [&](const Vec3& origin, std::span<const Vec3> directions, std::span<double> ranges) {
                   if (directions.empty()) return;
                   const val found = cast(view(&origin.x, 3), view(&directions[0].x, 3 * directions.size()));
                   view(ranges.data(), ranges.size()).call<void>("set", found);
                 });
  }

  val window(const val& layout) {
    const auto chosen = converted<MapLayout>(layout);
    window_.resize(chosen.size());
    sample_window(chosen, core_.map_view(now_s_), window_);
    return view(window_.data(), window_.size());
  }
  int mode() const { return static_cast<int>(core_.status().mode); }
  int trip() const { return static_cast<int>(core_.status().trip); }
  int verdict(size_t request) const { return static_cast<int>(core_.status().verdicts.at(request)); }
  /// The place in the lineup of the controller that drives.
  int driver() const { return lineup_.seats[core_.status().driver]; }
  JointSet failed_joints() const { return core_.status().damage.failed; }
  bool driving() const { return outputs_->motors.kp != Joints{} || outputs_->motors.torque != Joints{}; }
  bool degraded() const { return core_.status().degraded; }
  int limit() const { return static_cast<int>(core_.status().command.limit); }
  bool rescued() const { return core_.status().runaway != Runaway::none; }

  /// For holding this build to a native one: the steps of a recording.
  void load(const std::string& steps) { rest_ = std::as_bytes(std::span(recording_ = steps)); }
  /// The largest difference from the recorded joint targets, or -1 after the last step.
  double replay() {
    if (rest_.empty()) return -1;
    stored_.read(rest_, joints_);
    now_s_ = stored_.now_s;
    advance({stored_.state ? &*stored_.state : nullptr, stored_.grid ? &*stored_.grid : nullptr, nullptr,
             stored_.velocities, stored_.requests});
    double worst_rad = 0;
    for (int j = 0; j < joints_; ++j)
      worst_rad = std::max(worst_rad, std::abs(outputs_->motors.q[j] - stored_.motors.q[j]));
    return worst_rad;
  }

 private:
  void advance(Inputs inputs) {
    const Job asked = outputs_->job.value_or(Job{});
    Job result{asked.id, {}};
    for (size_t p = 0; p < lineup_.controllers.size(); ++p)
      if (!asked.tensors[p].empty()) result.tensors[p] = answers_[p];
    if (planner_ && !asked.tensors[0].empty()) {
      planner_->load(asked.tensors[0]);
      result.tensors[0] = planner_->run();
    }
    inputs.result = outputs_->job ? &result : nullptr;
    outputs_ = &core_.step(now_s_, inputs);
  }

  const RobotSpec& robot_;
  int joints_;
  Lineup lineup_;
  Core core_;
  std::optional<Planner> planner_;
  std::optional<Posture> posture_;
  std::vector<MotorSpec> motors_;
  Joints torques_nm_{};
  L1Emulator lidar_;
  Outputs none_;
  const Outputs* outputs_ = &none_;
  double now_s_ = 0;
  std::vector<double> sensors_;
  std::array<std::vector<float>, Job::kMaxTensors> answers_;
  std::vector<VelocityCommand> velocities_;
  std::vector<Request> requests_;
  std::vector<float> window_;
  std::string recording_;
  std::span<const std::byte> rest_;
  StoredStep stored_;
};

}  // namespace

// A page has no DDS.
const Codec* go2_codec() { return nullptr; }
const Codec* g1_codec() { return nullptr; }

EMSCRIPTEN_BINDINGS(go2) {
  emscripten::class_<PageRobot>("Controller")
      .constructor<int, const val&, const val&, const val&, unsigned>()
      .function("sensors", &PageRobot::sensors)
      .function("torques", &PageRobot::torques)
      .function("question", &PageRobot::question)
      .function("answer", &PageRobot::answer)
      .function("command", &PageRobot::command)
      .function("posture", &PageRobot::posture)
      .function("driving", &PageRobot::driving)
      .function("request", &PageRobot::request)
      .function("cutPower", &PageRobot::cut_power)
      .function("failedJoints", &PageRobot::failed_joints)
      .function("step", &PageRobot::step)
      .function("sweep", &PageRobot::sweep)
      .function("window", &PageRobot::window)
      .function("mode", &PageRobot::mode)
      .function("trip", &PageRobot::trip)
      .function("verdict", &PageRobot::verdict)
      .function("driver", &PageRobot::driver)
      .function("degraded", &PageRobot::degraded)
      .function("limit", &PageRobot::limit)
      .function("rescued", &PageRobot::rescued)
      .function("load", &PageRobot::load)
      .function("replay", &PageRobot::replay);
}

}  // namespace go2
