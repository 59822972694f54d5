// A core on a bench: the test sets the robot's state, and plays the part of the models.
#pragma once

#include <doctest/doctest.h>

#include <utility>

#include "core/core.hpp"

namespace go2::testing {

inline constexpr Joints kStanding = each_leg(0, 0.8, -1.5);

inline TermSpec plain_term(Term term, std::vector<int> ages = {0}) {
  TermSpec spec{.term = term, .ages = std::move(ages)};
  spec.scale.assign(spec.size(), 1.0);
  spec.clip.assign(spec.size(), {});
  return spec;
}

/// It observes the command, and one map cell if asked to, and has one value of memory.
inline PolicySpec tiny_policy(bool with_map = false) {
  PolicySpec policy{.action_delay_s = 0.01, .commands = {{-0.5, 1.0}, {-0.4, 0.4}, {-1, 1}, {0.06, 0.15}, 0.08}};
  for (int j = 0; j < kJoints; ++j) policy.joints[j] = {j, kStanding[j], kStanding[j], 0.25, 30, 1, 20};
  policy.inputs = {{{plain_term(Term::velocity_command)}}};
  if (with_map) policy.inputs[0].terms.push_back({.term = Term::map, .map = {1, 1, 0.05, 0, 0, true, false, {{}}}});
  policy.model.inputs = {{"obs", {with_map ? 4 : 3}}, {"memory", {1}}};
  policy.model.outputs = {{"action", {kJoints}}, {"memory", {1}}};
  return policy;
}

inline Grid level_floor() {
  Grid grid{.origin = {-1.6, -1.6, 0}};
  grid.cells.fill({.mean_mm = -300, .top_mm = -300, .age_ms = 0});
  return grid;
}

struct Bench {
  explicit Bench(const std::vector<PolicySpec>& policies = {tiny_policy()}) : core({}, policies) {}

  const Outputs& step(std::span<const Request> requests = {}) {
    if (state.tick_ms != 0 && !frozen) state.tick_ms += 2;
    const Inference result{asked_id, {answers[0], answers[1]}};
    outputs = &core.step(now_s += kStepS,
                         {silent ? nullptr : &state, grid, answering ? &result : nullptr, velocities, requests});
    if (outputs->inference) {
      asked_id = outputs->inference->id;
      asked = outputs->inference->tensors[0];
    }
    return *outputs;
  }
  void run(double duration_s) {
    for (auto steps = std::lround(duration_s / kStepS); steps > 0; --steps) step();
  }
  Verdict request(Request request) { return step({&request, 1}).verdicts[0]; }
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
  bool silent = false, frozen = false, answering = true;

  double now_s = 0;
  const Outputs* outputs = nullptr;
  uint64_t asked_id = 0;
  std::span<const float> asked;
};

}  // namespace go2::testing
