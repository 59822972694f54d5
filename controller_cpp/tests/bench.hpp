// A core on a bench: the test sets the robot's state, and plays the part of the models.
#pragma once

#include <doctest/doctest.h>

#include "tests/tiny_policy.hpp"

namespace go2::testing {

struct Bench {
  explicit Bench(const Lineup& lineup = alone(), const CoreSettings& settings = {})
      : core(go2_core(lineup, never_blocked(settings))) {}

  /// The bench's robot stays where it is, whatever it is told.
  static CoreSettings never_blocked(CoreSettings settings) {
    settings.blocked_time_s = 0;
    return settings;
  }

  const Outputs& step(std::span<const Request> requests = {}, std::optional<uint8_t> policy = {}) {
    if (state.tick_ms != 0 && !frozen) state.tick_ms += 2;
    const Job result{asked_id, {own_answer.empty() ? answers[0] : own_answer, answers[1]}};
    outputs = &core.step(now_s += kStepS, {silent ? nullptr : &state,
                                           grid,
                                           answering ? &result : nullptr,
                                           velocities,
                                           requests,
                                           ownership,
                                           {},
                                           nullptr,
                                           policy});
    if (outputs->job) {
      asked_id = outputs->job->id;
      asked = outputs->job->tensors[0];
    }
    return *outputs;
  }
  void run(double duration_s) {
    for (auto steps = std::lround(duration_s / kStepS); steps > 0; --steps) step();
  }
  Verdict request(Request request) { return step({&request, 1}).verdicts[0]; }
  Verdict choose(uint8_t policy) { return step({}, policy).policy_verdict; }
  void walk() {
    request(Request::stand);
    run(ModeMachine::kStandUpS + 0.1);
    request(Request::walk);
    REQUIRE(status().mode == Mode::walking);
  }
  const Status& status() const { return core.status(); }
  bool damped() const {
    const MotorCommand& motors = outputs->motors;
    return motors.kp == Joints{} && motors.torque == Joints{} && motors.dq == Joints{} && motors.kd == all_joints(3);
  }

  Core core;
  RobotState state{.q = kStanding, .accelerometer = {0, 0, kGravity}};
  std::vector<VelocityCommand> velocities;  ///< Sent at every step.
  const Grid* grid = nullptr;
  std::array<std::array<float, kJoints + 1>, 2> answers{};
  std::span<const float> own_answer;  ///< In place of the first.
  Ownership ownership = Ownership::owned;
  bool silent = false, frozen = false, answering = true;

  double now_s = 0;
  const Outputs* outputs = nullptr;
  uint64_t asked_id = 0;
  std::span<const float> asked;
};

}  // namespace go2::testing
