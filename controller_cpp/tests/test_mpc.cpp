// The MPC in the core, with the test in its planner's place.
#include "common/allocations.hpp"
#include "controllers/mpc/problem.hpp"
#include "tests/bench.hpp"

namespace go2::testing {
namespace {

MpcSpec trotting() {
  MpcSpec spec{
      .plan_delay_s = 0.006,
      .height_m = 0.3,
      .commands = tiny_policy().commands,
      .gaits = {{.phases = {0, 0.5, 0.5, 0}}},
      .stepping = {.reach_m = 0.2, .wake_m = {0.1, 0.1, 0}, .lead_s = 0.1, .acceleration = 4, .longest_leg_m = 0.4},
      .planning = {.horizon_s = 0.4, .stages = 8, .friction = 0.5, .force_n = {0, 250}},
      .tracking = {.swing_stiffness = 100, .stance_kd = 1, .adaptation_s = 100}};
  for (int j = 0; j < kJoints; ++j) spec.joints.push_back({.stand_rad = kStanding[j], .kp = 40, .kd = 1});
  return spec;
}

/// Each plan shares the weight among all four feet.
struct MpcBench : Bench {
  MpcBench() : Bench(alone(trotting())) {
    Plan even;
    for (PlannedStage& stage : even.stages) stage.loads.fill({{0, 0, 37}, {}});
    pack(even, plan);
    own_answer = plan;
    walk();
    run(0.2);
  }

  std::vector<float> plan = std::vector<float>(float_count<Plan>());
};

}  // namespace

TEST_CASE("the MPC stands and steps with no allocation") {
  MpcBench bench;
  bench.velocities = {{.twist = {0.3, 0, 0}}};
  const uint64_t allocations = allocations_in_this_thread();
  bool swung = false;
  for (int step = 0; step < 200; ++step) swung = bench.step().motors.kp[1] + bench.outputs->motors.kp[4] > 0 || swung;
  CHECK(allocations_in_this_thread() == allocations);
  CHECK((swung && bench.status().mode == Mode::walking && bench.status().late_results == 0));
}

TEST_CASE("a late or failed solve is counted and bridged, and a run of them is a trip") {
  for (const bool late : {true, false}) {
    MpcBench bench;
    const auto spoil = [&](bool spoiled) {
      bench.answering = !(spoiled && late);
      bench.plan[0] = spoiled && !late ? NAN : 0;
    };
    const double holding_nm = bench.outputs->motors.torque[2];
    spoil(true);
    bench.run(0.03);
    CHECK(bench.status().late_results > 0);
    CHECK((holding_nm > 2 && bench.outputs->motors.torque[2] == doctest::Approx(holding_nm).epsilon(0.05)));
    spoil(false);
    bench.run(0.5);
    CHECK(bench.status().mode == Mode::walking);
    spoil(true);
    bench.run(0.5);
    CHECK((bench.status().trip == Trip::no_plan && bench.damped()));
  }
}

}  // namespace go2::testing
