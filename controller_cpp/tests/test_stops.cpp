// Each way of stopping, with its timing. stop_rule.cpp mixes them.
#include <doctest/doctest.h>

#include "tests/stop_world.hpp"

namespace go2::testing {
namespace {

struct Walking : StopWorld {
  Walking() {
    start_guardian();
    start_controller();
    run(0.4);
    request(Request::stand);
    run(ModeMachine::kStandUpS + 0.1);
    request(Request::walk);
    run(0.1);
    REQUIRE((status().mode == Mode::walking && !damped() && guardian->guardian.watch() == Watch::armed));
  }
  const Status& status() const { return controller->core.status(); }
  uint64_t our_writes() const { return wire.writes - stranger.written; }
};

}  // namespace

TEST_CASE_FIXTURE(Walking,
                  "after one stray command the motors are damped within 100 ms, and the guardian stays armed") {
  stranger_commands = 1;
  run(0.1);
  CHECK((damped() && status().trip == Trip::second_writer && guardian->guardian.watch() == Watch::armed));
  CHECK(request(Request::reset) == Verdict::accepted);
  CHECK(request(Request::stand) == Verdict::accepted);
}

TEST_CASE_FIXTURE(Walking, "a writer that goes on is left alone, and damped once it falls quiet") {
  stranger_commands = 500;
  run(kStepS);
  const uint64_t before = our_writes();
  CHECK(request(Request::reset) == Verdict::not_owner);
  SUBCASE("by the controller") {}
  SUBCASE("by the guardian, if the controller has died meanwhile") { controller.reset(); }
  run(1 - 2 * kStepS);
  CHECK((our_writes() == before && stranger_commands == 0 && !damped()));
  run(0.1);
  CHECK(damped());
}

TEST_CASE_FIXTURE(Walking, "an operator's stop is sent even while another program writes") {
  stranger_commands = 5000;
  run(0.1);
  SUBCASE("as a request") { CHECK(request(Request::emergency_stop) == Verdict::accepted); }
  SUBCASE("from the remote") { state.remote = {.connected = true, .keys = Remote::kL2 | Remote::kB}; }
  SUBCASE("by a controller that has never had the motors") {
    start_controller();
    request(Request::emergency_stop);
  }
  const uint64_t before = controller->bus.written;
  run(0.2);
  CHECK((controller->bus.written == before + 100 && damped()));
}

TEST_CASE("a shadow sends nothing, and says so when it is asked to stop") {
  StopWorld world;
  world.start_controller(go2_core(), {.shadow = true});
  world.run(1);
  CHECK(world.request(Request::emergency_stop) == Verdict::shadow);
  world.controller->signals = 2;
  world.run(0.1);
  CHECK((world.wire.writes == 0 && !world.controller));
}

TEST_CASE_FIXTURE(Walking, "the guardian damps a frozen controller, which then does not fight it") {
  controller->frozen = true;
  run(0.048);
  CHECK_FALSE(damped());
  run(0.024);
  CHECK(damped());
  controller->frozen = false;
  const uint64_t before = controller->bus.written;
  run(1);
  CHECK((status().trip == Trip::guardian && controller->bus.written == before));
  CHECK(request(Request::reset) == Verdict::not_owner);
}

TEST_CASE_FIXTURE(Walking, "however often it is told to leave, the guardian first damps a killed controller's robot") {
  controller.reset();
  SUBCASE("once, and it sees the robot down") {
    guardian->signals = 1;
    run(Guardian::kSinkS);
    CHECK(guardian);
  }
  SUBCASE("four times") { guardian->signals = 4; }
  run(0.2);
  CHECK((damped() && !guardian));
}

TEST_CASE_FIXTURE(Walking, "a new controller does not disarm the guardian, and gets the motors once they are damped") {
  start_controller();
  run(0.08);
  CHECK(damped());
  run(0.5);
  CHECK((status().ownership == Ownership::owned && guardian->guardian.watch() == Watch::armed));
}

TEST_CASE_FIXTURE(Walking, "a write that fails is not counted as sent, and the guardian steps in") {
  controller->bus.failing = true;
  run(0.02);
  CHECK((status().trip == Trip::write_failed && controller->link.failed_writes() == 10));
  run(0.06);
  CHECK(damped());
}

TEST_CASE_FIXTURE(Walking, "a controller that leaves just after a stray command still leaves damping behind") {
  guardian.reset();
  controller->signals = 2;
  run(0.09);
  stranger_commands = 1;
  run(0.3);
  CHECK((damped() && !controller));
}

TEST_CASE_FIXTURE(Walking, "a frozen guardian is missed within a second") {
  guardian->frozen = true;
  run(1.02);
  CHECK_FALSE(controller->link.guarded());
}

}  // namespace go2::testing
