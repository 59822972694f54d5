#include <tuple>

#include "common/allocations.hpp"
#include "sim/random.hpp"
#include "tests/bench.hpp"

namespace go2::testing {

TEST_CASE("each guard damps the motors, and says why") {
  Bench bench;
  bench.state.tick_ms = 2;
  bench.state.checksum = Checksum::good;
  bench.walk();
  Trip expected = Trip::stale_state;
  double within_s = 0.104;
  SUBCASE("silence") { bench.silent = true; }
  SUBCASE("a frozen tick") { bench.frozen = true; }
  SUBCASE("a wrong CRC") { bench.state.checksum = Checksum::bad; }
  SUBCASE("a CRC that has gone") { bench.state.checksum = Checksum::absent; }
  SUBCASE("a state that is not finite") {
    bench.state.dq[4] = NAN;
    std::tie(expected, within_s) = std::pair(Trip::invalid_state, kStepS);
  }
  SUBCASE("tilt") {
    bench.state.orientation = Quat::about({1, 0, 0}, radians(61));
    std::tie(expected, within_s) = std::pair(Trip::tilt, kStepS);
  }
  SUBCASE("a joint beyond its range") {
    bench.state.q[0] = 1.2;
    std::tie(expected, within_s) = std::pair(Trip::joint_limit, 0.204);
  }
  SUBCASE("a straining motor") {
    bench.state.torque[7] = -19;
    std::tie(expected, within_s) = std::pair(Trip::torque, 1.004);
  }
  SUBCASE("a real motor that has stalled, which is under 90 % of its rating") {
    PolicySpec rated = tiny_policy();
    rated.joints[7].torque_limit_nm = kMotorTorqueNm[7];
    bench.core = go2_core(alone(rated));
    bench.walk();
    bench.state.torque[7] = 20.2;
    std::tie(expected, within_s) = std::pair(Trip::torque, 1.004);
  }
  SUBCASE("an action that is not finite") {
    bench.answers[0][3] = INFINITY;
    std::tie(expected, within_s) = std::pair(Trip::invalid_action, kStepS);
  }
  SUBCASE("sensors that stand still on a real robot") { bench.state.health.battery_percent = 80; }
  SUBCASE("a motor's error") {
    bench.state.health.motor_errors[5] = 1;
    std::tie(expected, within_s) = std::pair(Trip::motor_error, kStepS);
  }
  SUBCASE("a motor that loses its frames") {
    bench.state.health.lost_frames[5] = 20;
    std::tie(expected, within_s) = std::pair(Trip::motor_lost, kStepS);
  }
  SUBCASE("the remote's stop keys") {
    bench.state.remote = {.connected = true, .keys = Remote::kL2 | Remote::kB};
    std::tie(expected, within_s) = std::pair(Trip::operator_stop, kStepS);
  }
  SUBCASE("a robot that says that it gets no commands") {
    bench.state.health.command_timeout = true;
    std::tie(expected, within_s) = std::pair(Trip::command_timeout, 0.036);
  }
  SUBCASE("a second writer") {
    bench.ownership = Ownership::second_writer;
    std::tie(expected, within_s) = std::pair(Trip::second_writer, kStepS);
  }
  SUBCASE("no answer from the model") {
    bench.answering = false;
    std::tie(expected, within_s) = std::pair(Trip::late_inference, 0.214);
  }
  bench.run(within_s - std::min(within_s, 0.01));
  CHECK(bench.status().mode == Mode::walking);
  bench.run(std::min(within_s, 0.01));
  CHECK(bench.status().trip == expected);
  CHECK(bench.damped());
}

TEST_CASE("brief excesses, as every gait has, trip nothing") {
  Bench bench;
  bench.walk();
  for (int stride = 0; stride < 20; ++stride) {
    bench.state.q[0] = 1.2;
    bench.state.torque[0] = 20;
    bench.run(0.1);
    bench.state.q[0] = bench.state.torque[0] = 0;
    bench.run(0.15);
  }
  CHECK(bench.status().mode == Mode::walking);
}

TEST_CASE("whatever comes in, commands are finite and within limits, a stop latches, and nothing is allocated") {
  Random random(7);
  const Grid floor = level_floor();
  const auto wild = [&](double size) { return random.chance(1e-4) ? NAN : random.normal(size); };
  Bench bench(with_fallback());
  bench.velocities.resize(1);
  int walked = 0;
  int faults = 0;
  const uint64_t allocations = allocations_in_this_thread();
  for (int i = 0; i < 30000; ++i) {
    const auto joint = static_cast<int>(random.uniform() * kJoints);
    if (bench.status().mode == Mode::walking) {
      ++walked;
      bench.state.q[joint] = kStanding[joint] + wild(0.1);
      bench.state.dq[joint] = wild(10);
      bench.answers[0][joint] = static_cast<float>(wild(50));
    } else {
      bench.state = {.q = kStanding};
      bench.state.gyro.z = i % 500 == 0 ? 1 : 0;  // someone moves it, in case it believes that it lies at a brink
      bench.answers = {};
    }
    bench.velocities[0] = {{wild(5), wild(5), wild(5)}, wild(1)};
    bench.grid = random.chance(0.002) ? &floor : nullptr;
    bench.silent = random.chance(0.1);
    auto request = static_cast<Request>(random.uniform() * 8);
    if (request == Request::emergency_stop || request == Request::lie_down)
      request = random.chance(0.02) ? request : Request::walk;
    if (request == Request::check_joints && !random.chance(0.02)) request = Request::stand;
    bench.state.remote = {random.chance(0.9),
                          random.chance(0.001) ? static_cast<uint16_t>(random.uniform() * 65536) : uint16_t{0},
                          random.normal(1), random.normal(1), random.normal(1)};
    bench.state.health.temperature_c[joint] = static_cast<int8_t>(random.uniform({-128, 127}));
    bench.state.health.motor_errors[joint] = random.chance(1e-4) ? 1 : 0;
    const bool asks = random.chance(0.02);
    const bool latched = bench.status().mode == Mode::emergency && !(asks && request == Request::reset);
    const Outputs& out = bench.step({&request, asks ? 1U : 0U});
    for (int j = 0; j < kJoints; ++j) {
      const double torque_nm =
          out.motors.kp[j] * (out.motors.q[j] - out.status.state.q[j]) - out.motors.kd[j] * out.status.state.dq[j];
      faults += std::isfinite(torque_nm) && (out.motors.kp[j] == 0 || std::abs(torque_nm) < 20 + 1e-6) ? 0 : 1;
    }
    faults += out.status.command.twist.vx <= 1 && out.status.command.twist.vx >= -0.5 ? 0 : 1;
    faults += asks && request == Request::emergency_stop && !bench.damped() ? 1 : 0;
    faults += latched && !bench.damped() ? 1 : 0;
  }
  const uint64_t allocated = allocations_in_this_thread() - allocations;
  CHECK(faults == 0);
  CHECK(allocated == 0);
  CHECK(walked > 3000);
}

TEST_CASE("the allocation counter does count") {
  const uint64_t before = allocations_in_this_thread();
  const Bench bench;
  CHECK(allocations_in_this_thread() > before);
}

}  // namespace go2::testing
