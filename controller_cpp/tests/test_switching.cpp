#include "common/allocations.hpp"
#include "recording/snapshot.hpp"
#include "robots/motor.hpp"
#include "supervisor/stance.hpp"
#include "tests/bench.hpp"

namespace go2::testing {

namespace {

constexpr Joints kCrouched = each_leg(0, 0.9, -1.7);
constexpr Joints kBearingWeight = each_leg(0, 0, 7);

PolicySpec stiff_and_low() {
  PolicySpec policy = tiny_policy();
  policy.commands.vx = {-0.2, 0.3};
  policy.commands.default_swing_height_m = 0.12;
  for (JointSpec& joint : policy.joints) {
    joint.default_rad = kCrouched[joint.motor];
    joint.action_offset_rad = kCrouched[joint.motor];
    joint.kp = 50;
  }
  return policy;
}

Lineup beside_the_usual(const Lineup& alternative = alone(stiff_and_low())) {
  Lineup lineup = alone();
  lineup.alternatives = {alternative};
  return lineup;
}

void come_to_rest(Bench& bench) {
  bench.state.torque = kBearingWeight;
  bench.walk();
  bench.run(1);
}

void run_into_the_crossfade(Bench& bench) {
  REQUIRE(bench.choose(1) == Verdict::accepted);
  for (int i = 0; i < 500 && bench.status().policy == 0; ++i) bench.step();
  bench.run(0.3);
  REQUIRE((bench.status().policy == 1 && bench.status().switching));
}

double calf_torque_nm(const Bench& bench) { return wanted_torque_nm(bench.outputs->motors, 2, bench.state.q[2], 0); }

Soles soles_at(double front_z, double rear_z) {
  return {Vec3{0.2, -0.14, front_z}, Vec3{0.2, 0.14, front_z}, Vec3{-0.2, -0.14, rear_z}, Vec3{-0.2, 0.14, rear_z}};
}

}  // namespace

TEST_CASE("a switch takes each torque gradually to the next policy's, with its gains and its ranges") {
  Bench bench(beside_the_usual());
  bench.answers[0].fill(0.4F);
  come_to_rest(bench);
  double torque_nm = calf_torque_nm(bench);
  CHECK(torque_nm == doctest::Approx(30 * 0.1));
  const uint64_t allocations = allocations_in_this_thread();
  const Verdict verdict = bench.choose(1);
  double greatest_step_nm = 0;
  for (int i = 0; i < 1500; ++i) {
    const double before_nm = std::exchange(torque_nm, calf_torque_nm(bench));
    greatest_step_nm = std::max(greatest_step_nm, std::abs(torque_nm - before_nm));
    bench.step();
  }
  CHECK(allocations_in_this_thread() == allocations);
  CHECK(verdict == Verdict::accepted);
  CHECK(torque_nm == doctest::Approx(50 * -0.1));
  CHECK(greatest_step_nm < 0.1);
  CHECK((bench.status().policy == 1 && !bench.status().switching));
  CHECK(bench.outputs->motors.kp == all_joints(50));
  CHECK(bench.core.ranges().vx.high == 0.3);
  CHECK(bench.status().command.swing_height_m == 0.12);
}

TEST_CASE("a policy with another pose is given the robot from that pose, unless the robot is knocked") {
  for (const bool knocked : {false, true}) {
    Bench bench(beside_the_usual());
    come_to_rest(bench);
    run_into_the_crossfade(bench);
    bench.state.gyro.x = knocked ? 1.1 : 0;
    bench.run(0.69);
    CHECK(bench.status().switching == !knocked);
    CHECK(bench.outputs->motors.q[2] == doctest::Approx(kCrouched[2]).epsilon(0.001));
    CHECK(bench.outputs->motors.kp[2] == doctest::Approx(knocked ? 50 : CoreSettings{}.pose_kp).epsilon(0.01));
  }
}

TEST_CASE("a command waits for the end of a switch, and an emergency stop does not") {
  Bench bench(beside_the_usual());
  come_to_rest(bench);
  run_into_the_crossfade(bench);
  bench.velocities = {{{0.3, 0, 0}}};
  bench.run(0.1);
  CHECK(bench.status().command.twist == Twist{});
  CHECK(bench.status().command.limit == Limit::switching);
  CHECK(bench.choose(0) == Verdict::moving);
  bench.request(Request::emergency_stop);
  CHECK(bench.damped());
  CHECK_FALSE(bench.status().switching);
}

TEST_CASE("a switch is called off if the feet never all bear weight") {
  Bench bench(beside_the_usual());
  come_to_rest(bench);
  bench.state.torque[2] = 0;
  bench.run(1);
  CHECK(bench.choose(1) == Verdict::accepted);
  bench.run(1.9);
  CHECK(bench.status().switching);
  bench.run(0.2);
  CHECK((bench.status().policy == 0 && !bench.status().switching));
}

TEST_CASE("a stance with a foot under the trunk is too narrow to be held") {
  Soles soles = soles_at(0, 0);
  CHECK(stands_wide(soles, {}));
  soles[0].y = -0.02;
  CHECK_FALSE(stands_wide(soles, {}));
}

TEST_CASE("a damped robot takes any policy at once, and stands up into its pose") {
  Bench bench(beside_the_usual());
  CHECK(bench.choose(2) == Verdict::no_such_policy);
  CHECK(bench.choose(1) == Verdict::accepted);
  CHECK((bench.status().policy == 1 && bench.damped()));
  bench.request(Request::stand);
  CHECK(bench.choose(0) == Verdict::wrong_mode);
  bench.run(ModeMachine::kStandUpS + 1);
  CHECK(bench.outputs->motors.q[2] == doctest::Approx(kCrouched[2]));
}

TEST_CASE("a switch is refused while the robot moves, and for a policy that lacks its map") {
  Bench bench(beside_the_usual(alone(tiny_policy(true))));
  come_to_rest(bench);
  CHECK(bench.choose(1) == Verdict::no_map);
  const Grid floor = level_floor();
  bench.grid = &floor;
  bench.velocities = {{{0.3, 0, 0}}};
  bench.run(1);
  CHECK(bench.choose(1) == Verdict::moving);
  CHECK(bench.choose(0) == Verdict::accepted);
  CHECK((bench.status().policy == 0 && !bench.status().switching));
  bench.request(Request::halt);
  bench.run(1);
  CHECK(bench.choose(1) == Verdict::accepted);
}

TEST_CASE("a policy brings its own fallback, and a damaged robot keeps the policy that it has") {
  Bench blind(beside_the_usual(with_fallback()));
  come_to_rest(blind);
  run_into_the_crossfade(blind);
  CHECK(blind.status().driver == Seat::fallback);

  Lineup lineup = with_limp();
  lineup.alternatives = {with_limp()};
  Bench lame(lineup, {.lost_joints = only(2)});
  come_to_rest(lame);
  CHECK(lame.choose(1) == Verdict::helper_drives);
}

TEST_CASE("a late result for the last policy is not taken for the next one's") {
  std::vector<Team> teams = make_teams(go2_robot(), {}, beside_the_usual());
  Roster roster(std::move(teams), kJoints);
  const auto first_job = [&] {
    roster.present().start(0, kStanding, Seat::walk);
    return roster.present().step(0, {}, Seat::walk).job.value_or(Job{});
  };
  const Job late{.id = first_job().id};
  roster.line_up(0, 1);
  roster.switch_to_next();
  first_job();
  CHECK(roster.present().receive(kStepS, &late) == Trip::none);
  CHECK(roster.present().awaiting_result());
}

TEST_CASE("a snapshot from the middle of a switch goes on exactly") {
  Bench original(beside_the_usual());
  come_to_rest(original);
  run_into_the_crossfade(original);
  for (int i = 0; i < 20 && original.core.awaiting_result(); ++i) original.step();
  std::vector<std::byte> snapshot(snapshot_bytes(original.core));
  take_snapshot(original.core, snapshot);
  Bench copy(beside_the_usual());
  copy.now_s = original.now_s;
  copy.state = original.state;
  restore_snapshot(copy.core, snapshot);
  const std::array stand{Request::stand};
  for (int i = 0; i < 2000; ++i) {
    const std::span<const Request> requests = std::span(stand).first(i == 900 ? 1 : 0);
    REQUIRE(original.step(requests).motors.q == copy.step(requests).motors.q);
  }
  CHECK(copy.status().mode == Mode::standing);
}

TEST_CASE("a controller cannot take a stance across a step or a gap that is beyond it") {
  constexpr Abilities kAble{.step_m = 0.26, .drop_m = 0.3, .gap_m = 0.2};
  constexpr Abilities kTimid{.step_m = 0.08, .drop_m = 0.08, .gap_m = 0};
  CHECK(can_take_the_stance(kTimid, kAble, soles_at(0.06, 0), nullptr));
  CHECK_FALSE(can_take_the_stance(kTimid, kAble, soles_at(0.15, 0), nullptr));
  CHECK_FALSE(can_take_the_stance(kTimid, kAble, soles_at(0, 0.15), nullptr));
  CHECK(can_take_the_stance(kAble, kAble, soles_at(0.34, 0), nullptr));  // two steps, which the present one took

  Grid grid = level_floor();
  const MapView map{&grid, 0, {}, -0.3};
  const Soles level = soles_at(-0.3, -0.3);
  CHECK(can_take_the_stance(kTimid, kAble, level, &map));
  for (size_t cell = 0; cell < grid.cells.size(); ++cell) {
    const size_t column = cell % Grid::kSide;
    if (column >= 31 && column <= 33) grid.cells[cell] = {.mean_mm = -800, .top_mm = -800, .age_ms = 0};
  }
  CHECK_FALSE(can_take_the_stance(kTimid, kAble, level, &map));
  CHECK(can_take_the_stance(kAble, kTimid, level, &map));
}

}  // namespace go2::testing
