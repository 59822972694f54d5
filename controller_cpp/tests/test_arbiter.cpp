#include "sim/random.hpp"
#include "tests/bench.hpp"

namespace go2::testing {
namespace {

constexpr Candidate kSeeing{.fit = true, .needs_map = true, .is_walker = true}, kFeeling{.fit = true};

/// A robot that walks with a good map, with every seat taken.
Circumstances all_well() {
  return {.walk = kSeeing,
          .fallback = kFeeling,
          .limp = kFeeling,
          .rescue = kFeeling,
          .map = MapState::good,
          .walking = true};
}

Lineup with_rescue() { return {{tiny_policy(), tiny_policy()}, {.rescue = 1}}; }

}  // namespace

TEST_CASE("the arbiter says who drives, and under which limit") {
  struct Row {
    const char* name;
    void (*change)(Circumstances&);
    Ruling ruling;
  };
  using C = Circumstances;
  const std::vector<Row> rows{
      {"all is well", [](C&) {}, {Seat::walk, Limit::none}},
      {"a stale map", [](C& c) { c.map = MapState::stale; }, {Seat::fallback, Limit::degraded}},
      {"an unmapped way", [](C& c) { c.map = MapState::unseen; }, {Seat::fallback, Limit::degraded}},
      {"a stale map, no fallback",
       [](C& c) { c.map = MapState::stale, c.fallback = {}; },
       {Seat::walk, Limit::map_lost}},
      {"an unmapped way, no fallback",
       [](C& c) { c.map = MapState::unseen, c.fallback = {}; },
       {Seat::walk, Limit::degraded}},
      {"a blind walker, a stale map",
       [](C& c) { c.map = MapState::stale, c.walk = kFeeling; },
       {Seat::walk, Limit::none}},
      {"a failed walker, a good map", [](C& c) { c.walk = {}; }, {Seat::fallback, Limit::degraded}},
      {"damage", [](C& c) { c.damaged = true; }, {Seat::limp, Limit::limping}},
      {"damage, a stale map", [](C& c) { c.damaged = true, c.map = MapState::stale; }, {Seat::limp, Limit::limping}},
      {"a walker that knows damage", [](C& c) { c.damaged = true, c.limp = kSeeing; }, {Seat::limp, Limit::none}},
      {"the same, a stale map",
       [](C& c) { c.damaged = true, c.limp = kSeeing, c.map = MapState::stale; },
       {Seat::limp, Limit::map_lost}},
      {"the same, undamaged",
       [](C& c) { c.limp = kSeeing, c.map = MapState::stale; },
       {Seat::fallback, Limit::degraded}},
      {"a runaway", [](C& c) { c.ran_away = c.halted = true; }, {Seat::rescue, Limit::halted}},
      {"a runaway, resumed", [](C& c) { c.ran_away = true; }, {Seat::rescue, Limit::rescued}},
      {"a runaway, then damage", [](C& c) { c.ran_away = c.damaged = true; }, {Seat::limp, Limit::limping}},
      {"a lost remote", [](C& c) { c.remote_lost = c.halted = true; }, {Seat::walk, Limit::remote_lost}},
      {"lifted", [](C& c) { c.lifted = c.halted = true; }, {Seat::walk, Limit::lifted}},
      {"not walking", [](C& c) { c.walking = false; }, {Seat::walk, Limit::not_walking}},
  };
  for (const Row& row : rows) {
    Circumstances now = all_well();
    row.change(now);
    CHECK_MESSAGE(arbitrate(now) == row.ruling, std::string(row.name));
  }
}

TEST_CASE("the arbiter says how far the ground lets each source go") {
  const Ahead unseen{.unseen_room_m = 0};
  const Ahead black_floor{.unseen_room_m = 0, .void_room_m = 0};
  const Ahead wall{.barrier = Finding::too_high, .barrier_room_m = 0.2};
  struct Row {
    Ahead ahead;
    GroundRules rules;
    Limit stop;
    bool groping = false;
  };
  const std::vector<Row> rows{
      {wall, {}, Limit::none},
      {wall, {.within_abilities = true, .source = Source::remote}, Limit::obstacle},
      {unseen, {.within_abilities = true, .map_fresh = true}, Limit::none},
      {black_floor, {.within_abilities = true, .map_fresh = true}, Limit::ledge},
      {black_floor, {.within_abilities = true}, Limit::none},
      {black_floor, {.within_abilities = true, .seen_ground_only = true}, Limit::unseen},
      {unseen, {.seen_ground_only = true, .source = Source::navigation_over_unseen}, Limit::none},
      {unseen, {.seen_ground_only = true, .source = Source::teleop}, Limit::none, true},
      {unseen, {.seen_ground_only = true, .source = Source::remote}, Limit::none, true},
      {wall, {.within_abilities = true, .blocked = true}, Limit::blocked},
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    const Leeway leeway = leeway_for(rows[i].ahead, rows[i].rules);
    CHECK_MESSAGE((leeway.stop == rows[i].stop && leeway.groping == rows[i].groping), "row ", i);
  }
}

TEST_CASE("a walker that fails while it stands by does not get the robot back, and the cap stays") {
  const Grid floor = level_floor();
  Bench bench(with_fallback());
  bench.velocities = {{{1, 0, 0}}};
  bench.walk();
  bench.answers[0].fill(NAN);
  bench.run(0.5);
  bench.grid = &floor;
  bench.run(2);
  CHECK((bench.status().map == MapState::good && bench.status().driver == Seat::fallback));
  CHECK((bench.status().walker_failed && bench.status().command.twist.vx == 0.5));
}

TEST_CASE("a rescue latches: the policy gets the robot back only after a reset") {
  Bench bench(with_rescue());
  bench.answers[1].fill(1);
  bench.velocities = {{{1, 0, 0}}};
  bench.walk();
  for (int step = 0; step < 250; ++step) {
    bench.state.dq = all_joints(step % 2 == 0 ? 8 : -8);
    bench.step();
  }
  bench.state.dq = {};
  bench.run(1);
  CHECK((bench.status().runaway == Runaway::shaking && bench.status().command.twist == Twist{}));
  CHECK(bench.outputs->motors.q[0] == doctest::Approx(0.25));
  bench.request(Request::resume);
  bench.run(1);
  CHECK((bench.status().driver == Seat::rescue && bench.status().command.twist.vx == 0.5));
  CHECK(bench.request(Request::reset) == Verdict::wrong_mode);
  bench.request(Request::emergency_stop);
  bench.request(Request::reset);
  CHECK((bench.status().runaway == Runaway::none && bench.status().driver == Seat::walk));
}

TEST_CASE("a robot that gets nowhere stops pushing, can turn and go another way, and tries again after a pause") {
  Bench bench;
  bench.core = go2_core();
  bench.walk();
  bench.velocities = {{{0.5, 0, 0}}};
  bench.run(1.5);
  CHECK(bench.status().command.twist.vx == 0.5);
  bench.run(0.4);
  bench.velocities = {{{0.5, 0, 0.4}}};
  bench.run(3);
  CHECK((bench.status().command.limit == Limit::blocked && bench.status().command.twist == Twist{0, 0, 0.4}));
  double vx = 0.5;
  SUBCASE("another way") { vx = -0.3; }
  SUBCASE("after a pause") {
    bench.velocities.clear();
    bench.run(1.6);
  }
  bench.velocities = {{{vx, 0, 0}}};
  bench.run(0.5);
  CHECK(bench.status().command.twist.vx == vx);
}

TEST_CASE("the status gives the answer that each request then gets") {
  Random random(5);
  Bench bench;
  int refused = 0;
  for (int i = 0; i < 400; ++i) {
    bench.state.orientation = Quat::about({1, 0, 0}, random.chance(0.8) ? 0 : random.uniform({0, kPi}));
    bench.run(random.chance(0.1) ? 2.3 : 0.02);
    const auto request = static_cast<Request>(random.uniform() * kRequests);
    const Verdict promised = bench.status().verdicts[static_cast<size_t>(request)];
    REQUIRE(bench.request(request) == promised);
    refused += promised == Verdict::accepted ? 0 : 1;
  }
  CHECK((refused > 50 && refused < 350));
}

}  // namespace go2::testing
