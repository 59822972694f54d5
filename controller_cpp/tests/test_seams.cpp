// The core with a robot that is no Go2, under a controller that is no policy.
#include "common/allocations.hpp"
#include "common/archive.hpp"
#include "live/guardian.hpp"
#include "recording/snapshot.hpp"
#include "recording/step_log.hpp"
#include "robots/motor.hpp"
#include "tests/bench.hpp"
#include "tests/fake_network.hpp"

namespace go2::testing {
namespace {

constexpr int kManyJoints = 17, kLast = kManyJoints - 1;
constexpr double kRatedNm = 10;

/// It believes the IMU's attitude, and that it never moves.
class AttitudeOnly final : public StateEstimator {
 public:
  void update(double /*dt_s*/, const RobotState& state) override { odometry_.pose.orientation = state.orientation; }
  const Odometry& odometry() const override { return odometry_; }
  void restart() override { odometry_ = {}; }
  FeetDown feet_down() const override { return {}; }
  void each_state(Archive& visit) override { visit(odometry_); }

 private:
  Odometry odometry_;
};

/// Its safe stop is no damping: it goes on holding its joints at zero.
MotorCommand hold_upright(double kd) {
  return {.kp = same_for_each(kManyJoints, 7), .kd = same_for_each(kManyJoints, kd)};
}

RobotSpec made_up_robot() {
  RobotSpec robot{
      .joints = kManyJoints,
      .rated_torque_nm = same_for_each(kManyJoints, kRatedNm),
      .driving_torque_nm = same_for_each(kManyJoints, kRatedNm),
      .crouch_rad = same_for_each(kManyJoints, 0.1),
      .level_soles_m = 0.05,
      .hung = {.check_travel_rad = same_for_each(kManyJoints, 0.1)},
      .unfolded = [](const Joints&) { return true; },
      .safe_stop = hold_upright,
      .make_estimator = []() -> std::unique_ptr<StateEstimator> { return std::make_unique<AttitudeOnly>(); }};
  std::fill_n(robot.range_rad.begin(), kManyJoints, Interval{-0.5, 0.5});
  return robot;
}

/// Each job is answered with a torque, which it then adds to `base` on every joint.
class TorquePlanner final : public Controller {
 public:
  explicit TorquePlanner(bool needs_map = false)
      : traits_{.joints = kManyJoints, .torque_limit_nm = same_for_each(kManyJoints, 50), .needs_map = needs_map} {}

  const ControllerTraits& traits() const override { return traits_; }
  void start(double /*now_s*/, const Joints& /*pose_rad*/) override {
    ++starts;
    planned_nm_ = 0;
    asked_ = false;
  }
  Trip receive(double /*now_s*/, const Answer& answer) override {
    if (answer && !answer->empty()) planned_nm_ = answer->front();
    return Trip::none;
  }
  Output step(double /*now_s*/, const Situation& /*situation*/, const Joints* /*others_targets_rad*/) override {
    Output output{base};
    for (int j = 0; j < kManyJoints; ++j) output.motors.torque[j] += planned_nm_;
    if (!std::exchange(asked_, true)) output.question = question_;
    return output;
  }
  void each_state(Archive& visit) override { visit(planned_nm_, asked_); }

  MotorCommand base;
  int starts = 0;

 private:
  ControllerTraits traits_;
  std::array<float, 1> question_{42};
  double planned_nm_ = 0;
  bool asked_ = false;
};

const RobotSpec kRobot = made_up_robot();

struct OtherBench : Bench {
  explicit OtherBench(bool with_fallback = false) {
    Controllers controllers;
    controllers.emplace_back(planner = new TorquePlanner(with_fallback));
    if (with_fallback) controllers.emplace_back(fallback = new TorquePlanner());
    core = Core(kRobot, {}, std::move(controllers), {.fallback = with_fallback ? 1 : Seats::kEmpty});
    state.q = {};
  }

  double total_nm(int j) const { return wanted_torque_nm(outputs->motors, j, state.q[j], state.dq[j]); }

  TorquePlanner *planner = nullptr, *fallback = nullptr;
};

}  // namespace

TEST_CASE("a job goes out, only its own result comes back, and the torque reaches every joint with no allocation") {
  OtherBench bench;
  bench.answers[0][0] = 4;
  bench.walk();
  const uint64_t allocations = allocations_in_this_thread();
  CHECK((bench.core.awaiting_result() && bench.asked[0] == 42));
  ++bench.asked_id;
  CHECK(bench.step().motors.torque == Joints{});
  --bench.asked_id;
  CHECK(bench.step().motors.torque == same_for_each(kManyJoints, 4));
  bench.answers[0][0] = 5;
  CHECK(bench.step().motors.torque == same_for_each(kManyJoints, 4));
  CHECK_FALSE(bench.core.awaiting_result());
  CHECK(allocations_in_this_thread() == allocations);
}

TEST_CASE("the limiter bounds the sum of feed-forward and feedback, and leaves alone what is within it") {
  OtherBench bench;
  bench.walk();
  bench.state.q[kLast] = 0.1;
  bench.state.dq[kLast] = 2;
  MotorCommand& asked = bench.planner->base;
  asked.kd[kLast] = 1.5;
  for (const double kp : {0.0, 0.001, 40.0}) {
    for (const double torque_nm : {-30.0, -8.0, 0.0, 8.0, 30.0}) {
      for (const double target : {-20.0, -0.1, 0.2, 20.0}) {
        asked.kp[kLast] = kp;
        asked.torque[kLast] = torque_nm;
        asked.q[kLast] = asked.dq[kLast] = target;
        const MotorCommand& sent = bench.step().motors;
        const double wanted_nm = wanted_torque_nm(asked, kLast, 0.1, 2);
        CHECK(std::abs(bench.total_nm(kLast)) < kRatedNm + 1e-9);
        if (std::abs(torque_nm) > kRatedNm) continue;
        CHECK(bench.total_nm(kLast) == doctest::Approx(std::clamp(wanted_nm, -kRatedNm, kRatedNm)));
        if (std::abs(wanted_nm) < kRatedNm) CHECK((sent.q == asked.q && sent.torque == asked.torque));
      }
    }
  }
}

TEST_CASE("the guards go by the robot's own limits, and end in its own safe stop") {
  OtherBench bench;
  bench.walk();
  Trip expected = Trip::invalid_action;
  SUBCASE("a torque that is not finite") { bench.planner->base.torque[kLast] = NAN; }
  SUBCASE("a negative gain") { bench.planner->base.kd[kLast] = -1; }
  SUBCASE("a joint beyond its range") {
    bench.state.q[kLast] = 0.7;
    expected = Trip::joint_limit;
  }
  SUBCASE("a straining motor") {
    bench.state.torque[kLast] = 9.5;
    expected = Trip::torque;
  }
  SUBCASE("a motor's error") {
    bench.state.health.motor_errors[kLast] = 1;
    expected = Trip::motor_error;
  }
  for (int step = 0; step < 600 && bench.status().mode == Mode::walking; ++step) bench.step();
  CHECK(bench.status().trip == expected);
  CHECK((bench.outputs->motors.kp == hold_upright(3).kp && bench.outputs->motors.torque == Joints{}));
}

TEST_CASE("the guardian sends the robot's own safe stop") {
  Wire wire;
  Ports ports;
  FakeBus bus(wire);
  FakeChannel channel(ports, 1);
  Guardian guardian(bus, channel, 0.06, kRobot.safe_stop(2));
  guardian.take_over();
  guardian.step(0);
  CHECK((wire.held.kp[kLast] == 7 && wire.held.kd[kLast] == 2));
}

TEST_CASE("standing up goes through the robot's own crouch, and the joint check visits each of its joints") {
  OtherBench bench;
  bench.request(Request::check_joints);
  int8_t last_checked = -1;
  for (; bench.status().mode == Mode::checking_joints; bench.step()) last_checked = bench.status().checked_joint;
  CHECK(last_checked == kLast);
  bench.request(Request::stand);
  bench.run(1);
  CHECK(bench.outputs->motors.q[kLast] == doctest::Approx(0.1));
  CHECK(bench.outputs->motors.kp[kManyJoints] == 0);
}

TEST_CASE("another controller plays the fallback while there is no map, and hands back afterwards") {
  OtherBench bench(true);
  bench.planner->base.torque[0] = 1;
  bench.fallback->base.torque[0] = 2;
  bench.walk();
  bench.run(0.3);
  CHECK((bench.status().degraded && bench.total_nm(0) == 2 && bench.fallback->starts == 1));
  const Grid floor = level_floor();
  bench.grid = &floor;
  bench.run(0.8);
  CHECK((!bench.status().degraded && bench.total_nm(0) == 1 && bench.planner->starts == 1));
}

TEST_CASE("a snapshot and a stored step hold another controller's state and all of another robot's joints") {
  OtherBench original;
  original.answers[0][0] = 4;
  original.walk();
  original.run(0.1);
  std::vector<std::byte> snapshot(snapshot_bytes(original.core));
  take_snapshot(original.core, snapshot);
  OtherBench copy;
  copy.now_s = original.now_s;
  restore_snapshot(copy.core, snapshot);

  StepLog log(kManyJoints, 16384);
  log.add(0, {}, copy.step());
  const std::vector<std::byte> bytes = log.drain();
  std::span<const std::byte> rest = bytes;
  StoredStep stored;
  stored.read(rest, kManyJoints);
  CHECK((rest.empty() && stored.motors.torque == same_for_each(kManyJoints, 4)));
}

TEST_CASE("a controller for another robot is refused") {
  CHECK_THROWS_AS(Core(kRobot, {}, make_controllers(kRobot, {}, alone()), {}), std::invalid_argument);
}

}  // namespace go2::testing
