#include "bench/tick_benchmark.hpp"

#include <stdexcept>

#include "common/allocations.hpp"
#include "estimation/estimator.hpp"
#include "live/ticker.hpp"
#include "robots/go2/spec.hpp"

namespace go2 {
namespace {

double median(std::vector<double>& values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

/// A robot that stands still over a fully mapped floor, whatever it is told.
class Rig {
 public:
  explicit Rig(const Lineup& lineup) : core_(go2_robot(), {}, make_controllers(go2_robot(), {}, lineup), lineup.seats) {
    floor_.origin = {-1.6, -1.6, 0};
    floor_.cells.fill({.mean_mm = -300, .top_mm = -290, .age_ms = 100});
    request(Request::stand);
    while (core_.status().mode == Mode::standing_up) step({});
    request(Request::walk);
  }

  const Outputs& step(Inputs inputs) {
    const VelocityCommand forward{{0.5, 0, 0}};
    inputs.state = &state_;
    inputs.grid = ++steps_ % 40 == 0 ? &floor_ : nullptr;
    inputs.velocities = {&forward, 1};
    const Outputs& outputs = core_.step(steps_ * kStepS, inputs);
    if (outputs.status.mode == Mode::emergency) throw std::runtime_error("the policy tripped a guard");
    if (outputs.job) asked = outputs.job;
    return outputs;
  }

  std::optional<Job> asked;

 private:
  void request(Request request) { step({.requests = {&request, 1}}); }

  Core core_;
  RobotState state_{.q = each_leg(0, 0.8, -1.5), .accelerometer = {0, 0, kGravity}};
  Grid floor_;
  int steps_ = 0;
};

}  // namespace

TickTimes time_policy_ticks(const Lineup& lineup, const std::string& library, int ticks) {
  Workers models(go2_robot(), library, lineup);
  Rig rig(lineup);
  std::vector<double> bare(ticks);
  std::vector<double> whole(ticks);
  std::vector<double> observing(ticks);
  std::vector<double> estimating(ticks);
  QuadrupedEstimator estimator;
  const RobotState standing{
      .q = each_leg(0, 0.8, -1.5), .torque = each_leg(0, 0, 7), .accelerometer = {0, 0, kGravity}};
  const uint64_t allocations = allocations_in_this_thread();
  for (int i = 0; i < ticks; ++i) {
    double started_s = monotonic_s();
    while (!rig.asked) {
      started_s = monotonic_s();
      rig.step({});
    }
    observing[i] = monotonic_s() - started_s;
    models.load(*rig.asked);
    rig.asked.reset();
    rig.step({.result = &models.run()});
    const double ended_s = monotonic_s();
    whole[i] = ended_s - started_s;
    models.run();
    bare[i] = monotonic_s() - ended_s;
    started_s = monotonic_s();
    estimator.update(kStepS, standing);
    estimating[i] = monotonic_s() - started_s;
  }
  return {median(bare), median(whole), median(observing), median(estimating),
          allocations_in_this_thread() - allocations};
}

}  // namespace go2
