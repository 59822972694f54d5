#include "recording/snapshot.hpp"
#include "tests/bench.hpp"

namespace go2::testing {
namespace {

const RobotState kAtRest{.q = kStanding};
const TermSpec kClock{.term = Term::gait_phase, .period_s = 0.4, .still_below = 0.03, .wake_speed = 0.3};
const TermSpec kTrimmed{.term = Term::velocity_command, .still_below = 0.03, .trim = {2, 0.1, 0.4}};

/// When the clock next reads zero, with no command and no motion.
double stops_at_s(GaitClock& clock, int first_tick) {
  int tick = first_tick;
  while (tick < 1000 && clock.read(kClock, tick * 0.02, {}, kAtRest, {}) != std::array<double, 2>{}) ++tick;
  return tick * 0.02;
}

/// What the policy is shown after 5 s, on a robot that does `share` of that.
Twist trimmed(CommandTrim& trim, const Twist& command, double share, const Quat& attitude = {}) {
  Twist shown;
  for (int tick = 0; tick < 250; ++tick) {
    const RobotState state{.orientation = attitude, .gyro = attitude.unrotate({0, 0, share * shown.wz})};
    const Vec3 velocity = attitude.unrotate(Quat::from_yaw(attitude.yaw()).rotate({shown.vx, shown.vy, 0})) * share;
    shown = trim.apply(kTrimmed, tiny_policy().commands, 0.02, command, state, velocity);
  }
  return shown;
}

}  // namespace

TEST_CASE("a waking clock finishes its step, and takes four more after a push") {
  GaitClock clock;
  CHECK(stops_at_s(clock, 0) == 0);
  clock.read(kClock, 0.26, {0.5, 0, 0}, kAtRest, {0.5, 0, 0});
  CHECK(stops_at_s(clock, 14) == doctest::Approx(0.4));
  clock.read(kClock, 1.02, {}, kAtRest, {0.2, 0, 1});
  CHECK(stops_at_s(clock, 52) == doctest::Approx(1.04));
  clock.read(kClock, 1.06, {}, kAtRest, {0, -0.4, 0});
  CHECK(stops_at_s(clock, 54) == doctest::Approx(2.0));
}

TEST_CASE("bobbing on a flight of stairs does not wake the clock") {
  const RobotState pitched{.q = kStanding, .orientation = Quat::about({0, 1, 0}, -0.7)};
  GaitClock clock;
  CHECK(clock.read(kClock, 0.9, {}, pitched, pitched.orientation.unrotate({0, 0, 0.6})) == std::array<double, 2>{});
  CHECK(clock.read(kClock, 0.9, {}, pitched, pitched.orientation.unrotate({0.35, 0, 0}))[0] == doctest::Approx(1));
}

TEST_CASE("the feet wake the clock before the estimator does, but not as they settle") {
  const RobotState swept{.q = kStanding, .dq = each_leg(3, 0, 0)};
  GaitClock clock;
  clock.read(kClock, 0.38, {0.5, 0, 0}, kAtRest, {});
  CHECK(clock.read(kClock, 0.44, {}, swept, {}) == std::array<double, 2>{});
  CHECK(clock.read(kClock, 0.9, {}, swept, {})[0] == doctest::Approx(1));
}

TEST_CASE("the trim makes up what the robot falls short by, on a slope too") {
  CommandTrim trim;
  const Twist shown = trimmed(trim, {0.4, -0.2, 0.6}, 0.8, Quat::from_yaw(2) * Quat::about({0, 1, 0}, -0.6));
  CHECK(shown.vx == doctest::Approx(0.5).epsilon(0.001));
  CHECK(shown.vy == doctest::Approx(-0.25).epsilon(0.001));
  CHECK(shown.wz == doctest::Approx(0.75).epsilon(0.001));
}

TEST_CASE("a blocked robot's trim stays within its bound and the policy's range, and a halt clears it") {
  CommandTrim trim;
  const Twist shown = trimmed(trim, {0.3, 0.35, 0}, 0);
  CHECK(shown.vx == doctest::Approx(0.52));
  CHECK(shown.vy == doctest::Approx(0.4));
  CHECK(trim.apply(kTrimmed, tiny_policy().commands, 0.02, {}, kAtRest, {1, 0, 0}) == Twist{});
  CHECK(trim.apply(kTrimmed, tiny_policy().commands, 0.02, {0.3, 0, 0}, kAtRest, {0.3, 0, 0}) == Twist{0.3, 0, 0});
}

TEST_CASE(
    "whatever the estimate says, the trim stays under the speed cap, and it is held while the estimate is unsure") {
  PolicySpec policy = tiny_policy();
  policy.inputs[0].terms[0].trim = kTrimmed.trim;
  const auto shown_after_a_second = [&](double max_speed, bool sure) {
    Observer observer(policy, max_speed);
    float shown = 0;
    for (int tick = 0; tick < 50; ++tick)
      shown = observer.observe({{.velocity = {-5, 0, 0}, .velocity_sure = sure, .command = {0.3, 0, 0}}})[0];
    return shown;
  };
  CHECK(shown_after_a_second(10, true) == doctest::Approx(0.52));
  CHECK(shown_after_a_second(0.3, true) == doctest::Approx(0.3));
  CHECK(shown_after_a_second(10, false) == doctest::Approx(0.3));
}

TEST_CASE("each leg's clock is ahead by its phase, and rests at its still value") {
  const TermSpec clock{.term = Term::leg_phase,
                       .period_s = 0.4,
                       .still_below = 0.1,
                       .phases = {0, 0.5, 0.5, 0.75},
                       .sawtooth = true,
                       .still_value = -1};
  const auto moving = GaitClock().of_legs(clock, 0.1, {0.5, 0, 0});
  CHECK(moving[0] == doctest::Approx(0.25));
  CHECK(moving[1] == doctest::Approx(0.75));
  CHECK(moving[3] == doctest::Approx(0));
  CHECK(GaitClock().of_legs(clock, 0.1, {})[2] == -1);
}

TEST_CASE("contacts come in the policy's order, and a foot that does not exist is refused") {
  PolicySpec policy = tiny_policy();
  TermSpec& term = policy.inputs[0].terms[0] = plain_term(Term::foot_contact);
  term.feet = {1, 0, 3, 2};
  term.offset.assign(kMaxFeet, -0.5);
  policy.model.inputs[0].shape = {kMaxFeet};
  Observer observer(policy);
  const auto seen = observer.observe({{.feet_down = {true, false, false, false}}});
  CHECK(seen[0] == -0.5F);
  CHECK(seen[1] == 0.5F);
  term.feet[0] = kMaxFeet;
  CHECK_THROWS_AS(Observer{policy}, std::invalid_argument);
}

TEST_CASE("a snapshot holds a trim only for a policy that has one") {
  PolicySpec policy = tiny_policy();
  Core plain = go2_core(alone(policy));
  policy.inputs[0].terms[0].trim = kTrimmed.trim;
  Core trimming = go2_core(alone(policy));
  CHECK(snapshot_bytes(trimming) == snapshot_bytes(plain) + sizeof(Twist));
}

}  // namespace go2::testing
