// A controller, a guardian and a stranger around one robot, with the shipped timeouts, on simulated time.
#pragma once

#include <memory>

#include "live/guardian.hpp"
#include "live/motor_link.hpp"
#include "tests/fake_network.hpp"
#include "tests/tiny_policy.hpp"

namespace go2::testing {

inline constexpr uint16_t kGuardianPort = 7;
inline constexpr double kGuardianTimeoutS = 0.06;

struct ControllerProcess {
  ControllerProcess(Wire& wire, Ports& ports, uint16_t port, Core start, const LinkSettings& settings)
      : core(std::move(start)),
        bus(wire),
        channel(ports, port),
        link(bus, channel, kGuardianPort, settings, go2_robot().safe_stop(3)) {}

  /// As `go2 controller` does: one signal lays the robot down, and a second damps it. False once it has ended.
  bool step(double now_s, const RobotState* state, float action) {
    const Mode mode = core.status().mode;
    closing = closing || signals > 1 || (signals == 1 && (mode == Mode::passive || mode == Mode::emergency));
    if (closing) return !link.close(now_s);
    if (signals == 1) requests.push_back(Request::lie_down);
    answer.fill(action);
    const Job result{asked_id, {answer, answer}};
    Inputs inputs{.state = state, .result = &result, .requests = requests};
    const Outputs& outputs = link.step(now_s, core, inputs);
    if (outputs.job) asked_id = outputs.job->id;
    verdict = outputs.verdicts[0];
    requests.clear();
    return true;
  }

  Core core;
  FakeBus bus;
  FakeChannel channel;
  MotorLink link;
  std::vector<Request> requests;
  Verdict verdict = Verdict::accepted;
  std::array<float, kJoints + 1> answer{};
  uint64_t asked_id = 0;
  int signals = 0;
  bool frozen = false, closing = false;
};

struct GuardianProcess {
  GuardianProcess(Wire& wire, Ports& ports) : bus(wire), channel(ports, kGuardianPort) {}

  bool step(double now_s) {
    if (now_s + kTimeSlackS < due_s) return true;
    guardian.ask_to_leave(signals);
    due_s = now_s + guardian.step(now_s);
    return !guardian.may_leave();
  }

  FakeBus bus;
  FakeChannel channel;
  Guardian guardian{bus, channel, kGuardianTimeoutS, go2_robot().safe_stop(3)};
  double due_s = 0;
  int signals = 0;
  bool frozen = false;
};

struct StopWorld {
  static RobotState healthy() { return {.q = kStanding, .accelerometer = {0, 0, kGravity}}; }

  void start_controller(Core core = go2_core(), const LinkSettings& settings = {}) {
    controller = std::make_unique<ControllerProcess>(wire, ports, next_port++, std::move(core), settings);
  }
  void start_guardian() { guardian = std::make_unique<GuardianProcess>(wire, ports); }

  void step_stranger() {
    now_s += kStepS;
    if (now_s + kTimeSlackS < stranger_due_s || stranger_commands == 0) return;
    stranger.write({.q = kStanding, .kp = all_joints(55)});
    stranger_due_s = now_s + stranger_period_s;
    --stranger_commands;
  }
  void step_controller() {
    if (controller && !controller->frozen && !controller->step(now_s, silent ? nullptr : &state, action))
      controller.reset();
  }
  void step_guardian() {
    if (guardian && !guardian->frozen && !guardian->step(now_s)) guardian.reset();
  }
  void run(double duration_s) {
    for (auto steps = std::lround(duration_s / kStepS); steps > 0; --steps) {
      step_stranger();
      step_controller();
      step_guardian();
    }
  }
  Verdict request(Request request) {
    controller->requests.push_back(request);
    run(kStepS);
    return controller->verdict;
  }
  bool damped() const { return is_damping(wire.held); }

  double now_s = 0;
  Wire wire;
  Ports ports;
  uint16_t next_port = 100;
  std::unique_ptr<ControllerProcess> controller;
  std::unique_ptr<GuardianProcess> guardian;
  RobotState state = healthy();
  bool silent = false;
  float action = 0;
  FakeBus stranger{wire};
  int stranger_commands = 0;  ///< That it has yet to write.
  double stranger_period_s = kStepS, stranger_due_s = 0;
};

}  // namespace go2::testing
