#include "recording/snapshot.hpp"
#include "recording/step_log.hpp"
#include "tests/bench.hpp"
#include "tests/damage.hpp"
#include "transport/udp/datagram.hpp"

namespace go2::testing {

namespace {

std::vector<std::byte> datagram(uint64_t boot_id, uint64_t sequence, const Message& message) {
  std::array<std::byte, kMaxDatagramBytes> buffer{};
  const auto bytes = encode_datagram(boot_id, sequence, message, buffer);
  return {bytes.begin(), bytes.end()};
}

}  // namespace

TEST_CASE("short, foreign, repeated and out-of-order datagrams are counted and ignored") {
  DatagramFilter filter;
  Message message;
  const VelocityCommand command{{0.5, 0, 0}};
  CHECK(filter.accept(datagram(1, 5, command), message));
  CHECK(std::get<VelocityCommand>(message).twist.vx == 0.5);
  CHECK_FALSE(filter.accept(datagram(1, 5, command), message));
  CHECK_FALSE(filter.accept(datagram(1, 4, command), message));
  CHECK_FALSE(filter.accept(datagram(1, 6, VelocityCommand{{NAN, 0, 0}}), message));
  std::vector<std::byte> bytes = datagram(1, 7, command);
  CHECK_FALSE(filter.accept(std::span(bytes).first(bytes.size() - 1), message));
  bytes[0] = std::byte{0};
  CHECK_FALSE(filter.accept(bytes, message));
  CHECK(filter.accept(datagram(2, 1, command), message));  // a sender that has restarted
  const DatagramCounts& n = filter.counts();
  CHECK(std::array{n.accepted, n.repeated, n.out_of_order, n.malformed, n.foreign} == std::array{2U, 1U, 1U, 2U, 1U});
}

TEST_CASE("damaged datagrams are either refused or safe to use") {
  Random random = fuzz_random(1);
  DatagramFilter filter;
  Message message;
  Bench bench(alone(tiny_policy(true)));
  bench.walk();
  const std::vector<Message> samples{VelocityCommand{}, ModeRequest{}, Telemetry{}, MapUpdate{0, level_floor()},
                                     SimRequest{}};
  constexpr uint32_t kTries = 1500;
  for (uint32_t i = 0; i < kTries; ++i) {
    if (!filter.accept(damaged(datagram(i, 1, samples[i % samples.size()]), random), message)) continue;
    const auto* map = std::get_if<MapUpdate>(&message);
    bench.grid = map != nullptr ? &map->grid : nullptr;
    if (const auto* velocity = std::get_if<VelocityCommand>(&message)) bench.velocities = {*velocity};
    bench.run(0.02);
    REQUIRE(all_finite(bench.outputs->motors.q));
  }
  CHECK(filter.counts().accepted > 30);
  CHECK(filter.counts().malformed > 300);
}

TEST_CASE("logged steps come back whole, across the end of the ring") {
  const RobotState state{.q = kStanding, .tick_ms = 9};
  const std::array requests{Request::halt};
  StepLog log(kJoints, 4000);
  StoredStep stored;
  for (int i = 0; i < 10; ++i) {
    log.add(i, {.state = &state, .requests = requests}, {.motors = MotorCommand::damping(kJoints, i)});
    const std::vector<std::byte> bytes = log.drain();
    std::span<const std::byte> rest = bytes;
    stored.read(rest, kJoints);
    CHECK((rest.empty() && stored.now_s == i && stored.motors.kd[11] == i && !stored.grid));
    CHECK(stored.state.value_or(RobotState{}).q == kStanding);
    CHECK(stored.requests == std::vector{Request::halt});
  }
  for (int i = 0; i < 10; ++i) log.add(i, {.state = &state}, {});
  CHECK(log.overflowed());
}

TEST_CASE("a damaged step is refused or read, and never overruns") {
  Random random = fuzz_random(2);
  const RobotState state;
  StepLog log(kJoints, 4096);
  log.add(0, {.state = &state}, {});
  const std::vector<std::byte> whole = log.drain();
  StoredStep stored;
  int refused = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::vector<std::byte> bytes = damaged(whole, random);
    std::span<const std::byte> rest = bytes;
    try {
      stored.read(rest, kJoints);
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  }
  CHECK(refused > 300);
}

TEST_CASE("a core restored from a snapshot goes on exactly as the original, and a damaged one is harmless") {
  const Grid floor = level_floor();
  const Lineup policies = with_fallback();
  Bench original(policies);
  original.grid = &floor;
  original.velocities = {{{0.7, 0, 0.2}}};
  original.answers[0].fill(0.3F);
  original.walk();
  original.run(0.7);
  while (original.core.awaiting_result()) original.step();
  std::vector<std::byte> snapshot(snapshot_bytes(original.core));
  take_snapshot(original.core, snapshot);

  Bench copy(policies);
  copy.now_s = original.now_s;
  copy.answers = original.answers;
  restore_snapshot(copy.core, snapshot);
  original.grid = nullptr;
  original.velocities.clear();
  for (int i = 0; i < 1000; ++i) REQUIRE(original.step().motors.q == copy.step().motors.q);
  CHECK(copy.status().mode == Mode::walking);

  Random random = fuzz_random(3);
  int used = 0;
  for (int i = 0; i < 300; ++i) {
    try {
      restore_snapshot(copy.core, damaged(snapshot, random));
      copy.run(0.03);
      ++used;
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  CHECK((used > 30 && used < 300));
}

}  // namespace go2::testing
