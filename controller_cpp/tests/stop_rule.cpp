// Whatever happens, the motors end up under a live controller, or damped. This draws sequences of requests, signals,
// deaths, stray writers and faults, and holds each step to that rule. Arguments: how many, and the first seed.
#include <iostream>
#include <string>

#include "recording/snapshot.hpp"
#include "sim/random.hpp"
#include "tests/stop_world.hpp"

namespace {

using namespace go2;
using namespace go2::testing;

constexpr double kLongestStiffS = 0.1;
/// Before a fallen robot may get up by itself.
constexpr double kLiesStillS = 0.7;

using Snapshot = std::vector<std::byte>;

Snapshot saved(Core& core) {
  Snapshot snapshot(snapshot_bytes(core));
  take_snapshot(core, snapshot);
  return snapshot;
}

/// The settings that change when a faulty robot may be driven.
struct Recovery {
  bool limps = false, gets_up = false;

  Core core() const { return go2_core(with_limp(), {.auto_get_up = gets_up, .limp_on_motor_fault = limps}); }
};

Core restored(const Snapshot& snapshot, const Recovery& recovery) {
  Core core = recovery.core();
  restore_snapshot(core, snapshot);
  return core;
}

/// How often the sequences reached what the rule is about.
struct Reached {
  int rescues = 0, operator_stops = 0, exits = 0, takeovers = 0;
};

/// Judges from the wire and from what was done to the processes, and never from what they say of themselves.
class Sequence {
 public:
  Sequence(uint64_t seed, const std::vector<Snapshot>& starts, double start_s, Reached& reached)
      : random_(seed), reached_(reached), recovery_{random_.chance(0.5), random_.chance(0.5)} {
    world_.now_s = start_s;
    if (random_.chance(0.9)) world_.start_guardian();
    world_.start_controller(restored(starts[draw(static_cast<int>(starts.size()))], recovery_));
  }

  void play() {
    run(random_.chance(0.9) ? 0.33 : 0.1);
    for (int events = 3 + draw(10); events > 0; --events) {
      happen();
      run(random_.chance(0.3) ? 0 : std::pow(random_.uniform(), 3) * 0.25);
    }
    run(0.12);
    end();
  }
  const std::string& story() const { return story_; }

 private:
  int draw(int choices) { return static_cast<int>(random_.uniform() * choices); }
  static void require(bool holds, const char* otherwise) {
    if (!holds) throw std::runtime_error(otherwise);
  }
  void tell(const std::string& event) { story_ += "  " + std::to_string(world_.now_s) + " " + event + "\n"; }

  /// Each of these may begin the count anew: the rule's 100 ms are for one thing going wrong at a time.
  void harm(const char* name, auto& process) {
    stiff_s_ = 0;
    const int what = draw(6);
    tell(name + std::string(std::array{" killed", " frozen or woken", " writes fail or mend",
                                       " signalled"}[std::min(what, 3)]));
    if (what == 0) process.reset();
    if (what == 1) process->frozen = !process->frozen;
    if (what == 2) process->bus.failing = !process->bus.failing;
    if (what >= 3) process->signals += 1 + draw(2) * draw(4);
  }

  void spoil_robot() {
    const int what = draw(10);
    tell("robot fault " + std::to_string(what));
    RobotState& state = world_.state = StopWorld::healthy();
    world_.silent = what == 0;
    world_.action = what == 1 ? NAN : 0;
    if (what == 2) state.orientation = Quat::about({1, 0, 0}, 1.5);
    if (what == 3) state.health.motor_errors[4] = 1;
    if (what == 4) state.health.command_timeout = true;
    if (what == 5) state.health.temperature_c[2] = 110;
    if (what == 6) state.remote = {.connected = true, .keys = Remote::kL2 | Remote::kB};
    if (what == 7) state.health.motor_errors[4] = state.health.motor_errors[9] = 1;
    tilted_ = what == 2;
    const bool must_damp = what == 0 || what == 2 || (what == 3 && !recovery_.limps) || what == 4 || what == 7;
    spoiled_s_ = must_damp ? 0 : -HUGE_VAL;
  }

  void happen() {
    const int what = draw(10);
    if (what < 3) {
      if (!world_.controller || world_.controller->requests.size() + 2 > Outputs::kMaxRequests) return;
      const auto request = static_cast<Request>(draw(kRequests));
      tell("request " + std::to_string(static_cast<int>(request)));
      world_.controller->requests.push_back(request);
    } else if (what < 5) {
      world_.stranger_commands = std::array{1, 1, 3, 40, 400}[draw(5)];
      world_.stranger_period_s = std::array{kStepS, kStepS, 0.02, 0.2}[draw(4)];
      tell("stranger, " + std::to_string(world_.stranger_commands) + " every " +
           std::to_string(world_.stranger_period_s));
    } else if (what < 7 && world_.controller) {
      harm("controller", world_.controller);
    } else if (what < 7) {
      tell("controller started");
      world_.start_controller(recovery_.core(), {.require_guardian = random_.chance(0.5)});
      stopped_ = may_roll_ = false;
    } else if (what < 9 && world_.guardian) {
      harm("guardian", world_.guardian);
    } else if (what < 9) {
      tell("guardian started");
      world_.start_guardian();
      guardian_knows_ = false;
      driven_s_ = 0;
    } else {
      spoil_robot();
    }
  }

  static bool able(const auto& process) { return process && !process->frozen && !process->bus.failing; }
  bool controller_answers() const { return able(world_.controller) && world_.controller->bus.written > 0; }
  bool guardian_answers() const { return able(world_.guardian) && guardian_knows_; }
  bool stranger_lives() const { return world_.now_s - stranger_wrote_s_ < kLongestStiffS; }

  void step_controller() {
    auto& process = world_.controller;
    if (!process || process->frozen) return;
    const auto asked = [&](Request request) { return std::ranges::count(process->requests, request) > 0; };
    const bool stops = !process->closing && process->signals == 0 &&
                       (asked(Request::emergency_stop) || (world_.state.remote.keys != 0 && !world_.silent));
    const bool may_stop = stops || asked(Request::emergency_stop) || world_.state.remote.keys != 0;
    stopped_ = stops || (stopped_ && !asked(Request::reset));
    const bool calls_off =
        !process->closing && process->signals == 0 && (asked(Request::halt) || asked(Request::lie_down));
    may_roll_ = asked(Request::get_up) || (may_roll_ && !stops && !calls_off);
    ever_stopped_ = ever_stopped_ || may_stop;
    const bool answered = controller_answers(), failing = process->bus.failing;
    const uint64_t before = world_.wire.writes;
    world_.step_controller();
    const bool wrote = world_.wire.writes > before;
    spoiled_s_ += answered ? kStepS : 0;

    reached_.operator_stops += stops && stranger_lives() ? 1 : 0;
    if (stopped_ && !failing) require(wrote && world_.damped(), "an operator's stop was not sent");
    if (wrote && !ever_stopped_) require(world_.now_s - stranger_wrote_s_ > 0.03, "the controller fought a writer");
    const bool rolls = tilted_ && (may_roll_ || (recovery_.gets_up && spoiled_s_ > kLiesStillS));
    if (wrote && spoiled_s_ > 0.11 && !rolls) require(world_.damped(), "a faulty robot was driven");
    if (wrote && !world_.damped() && world_.guardian && !world_.guardian->frozen) driven_s_ += kStepS;
    if (process) return;
    ++reached_.exits;
    if (answered) require(world_.damped() || stranger_lives(), "the controller left stiff motors");
    if (world_.damped()) guardian_knows_ = false;  // it was stood down
    driven_s_ = 0;
  }

  void step_guardian() {
    auto& process = world_.guardian;
    if (!process || process->frozen) return;
    // It has had time to learn of a controller that drives the motors.
    if (driven_s_ > 0.022) guardian_knows_ = true;
    if (!controller_answers() || world_.damped()) driven_s_ = 0;
    const bool answered = guardian_answers();
    const uint64_t before = world_.wire.writes;
    world_.step_guardian();
    if (world_.wire.writes > before) {
      require(world_.damped(), "the guardian sent something else than damping");
      require(world_.now_s - stranger_wrote_s_ > 0.03, "the guardian fought a writer");
      reached_.takeovers += stiff_s_ > 0 ? 1 : 0;
    }
    if (process) return;
    ++reached_.exits;
    if (answered) require(world_.damped() || stranger_lives() || world_.controller, "the guardian left stiff motors");
  }

  void run(double duration_s) {
    for (auto steps = std::lround(duration_s / kStepS); steps > 0; --steps) {
      const uint64_t before = world_.wire.writes;
      world_.step_stranger();
      if (world_.wire.writes > before) stranger_wrote_s_ = world_.now_s;
      step_controller();
      step_guardian();
      const bool abandoned = world_.wire.writes == before && !world_.damped();
      reached_.rescues += stiff_s_ > 0.04 && world_.damped() ? 1 : 0;
      stiff_s_ = abandoned && (controller_answers() || guardian_answers()) ? stiff_s_ + kStepS : 0;
      // A controller learns that it cannot write only by trying, and the guardian's time begins then.
      if (world_.controller) yielded_while_mute_ = world_.controller->bus.failing && stranger_wrote_s_ > 0;
      require(stiff_s_ <= kLongestStiffS + (yielded_while_mute_ ? kGuardianTimeoutS : 0), "the motors were left stiff");
    }
  }

  /// As `go2 up` ends: the controller, and then the guardian. Neither may hang.
  void end() {
    const auto dismiss = [&](auto& process) {
      if (!process) return;
      tell("a process is dismissed");
      stiff_s_ = 0;
      process->frozen = false;
      process->signals += 2;
      for (const double until_s = world_.now_s + 2; process; run(kStepS))
        require(world_.now_s < until_s, "a process did not end");
    };
    dismiss(world_.controller);
    dismiss(world_.guardian);
  }

  Random random_;
  Reached& reached_;
  Recovery recovery_;
  StopWorld world_;
  std::string story_;
  double stiff_s_ = 0, driven_s_ = 0, spoiled_s_ = -HUGE_VAL, stranger_wrote_s_ = -HUGE_VAL;
  bool stopped_ = false, ever_stopped_ = false, guardian_knows_ = false, yielded_while_mute_ = false;
  bool tilted_ = false, may_roll_ = false;  ///< A tilt is the one fault under which it may be asked to get up.
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: stop_rule SEQUENCES FIRST_SEED");
  const uint64_t sequences = std::stoull(arguments[1]), first = std::stoull(arguments[2]);
  StopWorld warm;
  warm.start_controller(Recovery{}.core());
  std::vector starts(1, saved(warm.controller->core));
  warm.run(0.4);
  for (const auto& [request, duration_s] :
       {std::pair(Request::stand, 2.3), {Request::walk, 0.1}, {Request::walk, 0.5}}) {
    warm.request(request);
    warm.run(duration_s);
    while (warm.controller->core.awaiting_result()) warm.run(kStepS);
    starts.push_back(saved(warm.controller->core));
  }

  Reached reached;
  for (uint64_t seed = first; seed < first + sequences; ++seed) {
    Sequence sequence(seed, starts, warm.now_s, reached);
    try {
      sequence.play();
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("Seed " + std::to_string(seed) + ": " + error.what() + ", after\n" + sequence.story());
    }
  }
  std::cout << sequences << " sequences kept the rule, with " << reached.rescues << " rescues of stiff motors, "
            << reached.takeovers << " by the guardian, " << reached.operator_stops
            << " steps of an operator's stop against another writer, and " << reached.exits << " exits\n";
  const int least = std::min({reached.rescues, reached.takeovers, reached.operator_stops, reached.exits});
  if (20 * static_cast<uint64_t>(least) < sequences) throw std::runtime_error("The sequences hardly tried the rule");
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
