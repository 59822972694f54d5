#include "sim/lockstep.hpp"

#include <stdexcept>

#include "transport/dds/codec.hpp"

namespace go2 {

namespace {

/// The map's own process hears the controller this often.
constexpr double kReportPeriodS = 0.02;
constexpr size_t kMostSightings = 32;

}  // namespace

Lockstep::Lockstep(const RobotSpec& robot, Plant& plant, const CoreSettings& settings, const Lineup& lineup,
                   const std::string& onnxruntime_library, const L1Settings& lidar, uint64_t seed, StepLog* log,
                   const std::optional<LikeHardware>& like_hardware)
    : remote{.connected = like_hardware.has_value()},
      plant_(plant),
      log_(log),
      core_(robot, settings, make_teams(robot, settings, lineup)),
      workers_(robot, onnxruntime_library, lineup),
      lidar_(core_.uses_map() ? std::make_unique<L1Emulator>(lidar, seed) : nullptr),
      like_hardware_(like_hardware),
      sweep_s_(lidar.sweep_s),
      payload_top_m_(lidar.payload_top_m) {
  forget_map();
}

Verdict Lockstep::request(Request request) {
  const Verdict verdict = step({&request, 1}).verdicts[0];
  if (request == Request::reset_odometry && verdict == Verdict::accepted) forget_map();
  return verdict;
}

void Lockstep::forget_map() {
  if (!lidar_) return;
  lidar_->forget_map();
  if (like_hardware_) real_map_.emplace(like_hardware_->mounting, like_hardware_->cloud_latency_s, payload_top_m_);
}

const Grid* Lockstep::next_grid(double now_s) {
  if (!lidar_) return nullptr;
  return real_map_ ? lidar_->deliver(now_s, *real_map_) : lidar_->deliver(now_s);
}

void Lockstep::scan(const Truth& truth, const Status& status) {
  const double now_s = truth.sim_time_s;
  const Pose& base = status.odometry.pose;
  if (now_s + kTimeSlackS >= swept_s_ + sweep_s_) {
    swept_s_ = now_s;
    lidar_->sweep(now_s, truth.base, base, status.state.q, [this](auto... rays) { return plant_.cast(rays...); });
  }
  if (real_map_ && now_s + kTimeSlackS >= reported_s_ + kReportPeriodS) {
    reported_s_ = now_s;
    real_map_->follow({status.state_time_s, {base.position + lidar_->drift(), base.orientation}, status.state.q});
  }
}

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

const Outputs& Lockstep::step(std::span<const Request> requests, std::optional<uint8_t> policy) {
  const Truth truth = plant_.truth();
  const double now_s = truth.sim_time_s;
  const Codec& codec = *core_.robot().codec;
  std::optional<RobotState> state = plant_.sense();
  if (!states_connected) state.reset();
  if (state) {
    state->remote = remote;
    state = codec.as_received(*state);
  }
  const Grid* grid = next_grid(now_s);
  const Inputs inputs{state ? &*state : nullptr,
                      map_connected ? grid : nullptr,
                      std::exchange(result_, nullptr),
                      velocities_,
                      requests,
                      Ownership::owned,
                      external,
                      posture_ ? &*posture_ : nullptr,
                      policy};
  const Outputs& outputs = core_.step(now_s, inputs);
  if (log_ != nullptr) {
    log_->add(now_s, inputs, outputs);
    if (log_->status_time_s() == now_s) {
      truths_.emplace_back(truth).time_s = now_s;
      if (!plant_.movers().bodies().empty()) bodies_.emplace_back(plant_.movers().poses()).time_s = now_s;
    }
    if (grid != nullptr) clouds_.push_back(lidar_->cloud());
  }
  if (keeps_sightings && grid != nullptr) {
    sightings_.emplace_back(lidar_->cloud(), lidar_->cloud_base(), outputs.status.odometry.ground_z);
    if (sightings_.size() > kMostSightings) sightings_.pop_front();
  }
  velocities_.clear();
  posture_.reset();
  if (outputs.job) {
    observation_.assign(outputs.job->tensors[0].begin(), outputs.job->tensors[0].end());
    workers_.load(*outputs.job);
    result_ = &workers_.run();
  }
  if (lidar_ && outputs.status.has_state) scan(truth, outputs.status);
  if (commands_connected) motors_ = codec.as_received(outputs.motors).value_or(motors_);
  plant_.step(motors_);
  scorer.add(plant_, outputs.status, core_.torque_limit_nm());
  return outputs;
}

}  // namespace go2
