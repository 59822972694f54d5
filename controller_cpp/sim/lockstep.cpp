#include "sim/lockstep.hpp"

#include <stdexcept>

#include "transport/dds/codec.hpp"

namespace go2 {

Lockstep::Lockstep(const RobotSpec& robot, Plant& plant, const CoreSettings& settings, const Lineup& lineup,
                   const std::string& onnxruntime_library, const L1Settings& lidar, uint64_t seed, StepLog* log)
    : plant_(plant),
      log_(log),
      core_(robot, settings, make_controllers(robot, settings, lineup), lineup.seats),
      workers_(robot, onnxruntime_library, lineup),
      lidar_(lineup.needs_map() ? std::make_unique<L1Emulator>(lidar, seed) : nullptr) {}

Verdict Lockstep::request(Request request) { return step({&request, 1}).verdicts[0]; }

void Lockstep::advance(double duration_s, bool until_asked) {
  for (int64_t steps = std::llround(duration_s / kStepS); steps > 0; --steps) {
    step({});
    if (until_asked && asked()) return;
  }
}

void Lockstep::answer(std::vector<float> outputs) {
  if (!asked()) throw std::logic_error("nothing was asked");
  answer_ = std::move(outputs);
  answered_ = *result_;
  answered_.tensors[0] = answer_;
  result_ = &answered_;
}

const Outputs& Lockstep::step(std::span<const Request> requests) {
  const Truth truth = plant_.truth();
  const double now_s = truth.sim_time_s;
  const Codec& codec = *core_.robot().codec;
  std::optional<RobotState> state = plant_.sense();
  if (state) state = codec.as_received(*state);
  const Grid* grid = lidar_ ? lidar_->deliver(now_s) : nullptr;
  const Inputs inputs{state ? &*state : nullptr,
                      map_connected ? grid : nullptr,
                      std::exchange(result_, nullptr),
                      velocities_,
                      requests,
                      Ownership::owned,
                      external,
                      posture_ ? &*posture_ : nullptr};
  const Outputs& outputs = core_.step(now_s, inputs);
  if (log_ != nullptr) {
    log_->add(now_s, inputs, outputs);
    if (log_->status_time_s() == now_s) truths_.emplace_back(truth).time_s = now_s;
    if (grid != nullptr) clouds_.push_back(lidar_->cloud());
  }
  velocities_.clear();
  posture_.reset();
  if (outputs.job) {
    observation_.assign(outputs.job->tensors[0].begin(), outputs.job->tensors[0].end());
    workers_.load(*outputs.job);
    result_ = &workers_.run();
  }
  if (lidar_ && outputs.status.has_state && now_s + kTimeSlackS >= swept_s_ + L1Emulator::kSweepS) {
    swept_s_ = now_s;
    lidar_->sweep(now_s, truth.base, outputs.status.odometry.pose, outputs.status.state.q,
                  [this](auto... rays) { return plant_.cast(rays...); });
  }
  motors_ = codec.as_received(outputs.motors).value_or(motors_);
  plant_.step(motors_);
  scorer.add(plant_, outputs.status, core_.torque_limit_nm());
  return outputs;
}

}  // namespace go2
