#include "controllers/policy/learned_controller.hpp"

#include <stdexcept>

#include "common/archive.hpp"

namespace go2 {
namespace {

constexpr double kHandOverS = 0.2;
/// At this speed a joint that the policy does not drive goes to its pose, rad/s.
constexpr double kHeldSpeed = 1;
/// An idle policy that failed must be sound for this long before it may drive.
constexpr double kDoubtS = 1;

}  // namespace

LearnedController::LearnedController(const CoreSettings& settings, std::span<const PolicySpec> policies,
                                     size_t first_tensor)
    : timeout_s_(settings.inference_timeout_s),
      period_s_(policies[0].period_s),
      delay_s_(policies[0].action_delay_s),
      first_tensor_(first_tensor),
      knows_damage_(policies[0].knows_damage()),
      joints_(policies[0].joints),
      held_(policies[0].held) {
  if (policies.size() > kMaxPolicies) throw std::invalid_argument("there is room for two policies");
  for (const PolicySpec& policy : policies) {
    observers_.emplace_back(policy, settings.max_speed);
    output_sizes_.push_back(total_size(policy.model.outputs));
  }
  std::vector<JointSpec> all = policies[0].held;
  all.insert(all.end(), joints_.begin(), joints_.end());
  traits_ = {
      .joints = static_cast<int>(all.size()), .commands = policies[0].commands, .needs_map = policies[0].needs_map()};
  for (const JointSpec& joint : all) {
    traits_.stand_pose_rad[joint.motor] = joint.default_rad;
    traits_.hold_kp[joint.motor] = joint.kp;
    traits_.hold_kd[joint.motor] = joint.kd;
    traits_.torque_limit_nm[joint.motor] = joint.torque_limit_nm;
  }
}

bool LearnedController::can_play(double now_s, Role role) const {
  if (role == Role::limp) return knows_damage_;
  return role == Role::walk || (role == Role::fallback && observers_.size() > 1 && now_s >= doubted_until_s_[1]);
}

void LearnedController::start(double now_s, const Joints& pose_rad) {
  for (Observer& observer : observers_) observer.reset();
  started_s_ = next_request_s_ = now_s;
  asked_ = false;
  fallback_share_ = 0;
  action_ = {};
  targets_rad_ = pose_rad;
}

/// Only a policy that has a share in the action can spoil it. An idle one that fails starts afresh.
bool LearnedController::accept(double now_s, const Job& result) {
  const std::array shares{1 - fallback_share_, fallback_share_};
  Joints blended{};
  for (size_t p = 0; p < observers_.size(); ++p) {
    const std::span<const float> outputs = result.tensors[first_tensor_ + p];
    if (outputs.size() == output_sizes_[p] && all_finite(outputs)) {
      observers_[p].remember(outputs);
      for (size_t j = 0; j < joints_.size(); ++j) blended[j] += shares[p] * outputs[j];
    } else if (shares[p] > 0) {
      return false;
    } else {
      observers_[p].reset();
      doubted_until_s_[p] = now_s + kDoubtS;
    }
  }
  for (size_t j = 0; j < joints_.size(); ++j) action_[j] = joints_[j].action_clip.clamp(blended[j]);
  return true;
}

Trip LearnedController::receive(double now_s, const Job* result) {
  if (!asked_) return Trip::none;
  const double waited_s = now_s - asked_s_;
  if (result != nullptr) {
    if (!accept(now_s, *result)) return Trip::invalid_action;
    answered_ = true;
  }
  if (waited_s + kTimeSlackS < delay_s_) return Trip::none;
  if (!answered_) {
    late_results_ += late_ ? 0 : 1;
    late_ = true;
    return waited_s > delay_s_ + timeout_s_ ? Trip::late_inference : Trip::none;
  }
  for (size_t j = 0; j < joints_.size(); ++j) {
    double& target_rad = targets_rad_[joints_[j].motor];
    target_rad = joints_[j].next_target_rad(target_rad, action_[j]);
  }
  asked_ = false;
  return Trip::none;
}

Controller::Output LearnedController::step(double now_s, const Situation& situation, Role role) {
  for (const JointSpec& joint : held_) {
    double& target_rad = targets_rad_[joint.motor];
    target_rad += std::clamp(joint.default_rad - target_rad, -kHeldSpeed * kStepS, kHeldSpeed * kStepS);
  }
  Output output{{.q = targets_rad_, .kp = traits_.hold_kp, .kd = traits_.hold_kd}};
  if (!asked_ && now_s + kTimeSlackS >= next_request_s_) output.job = observe(now_s, situation, role == Role::fallback);
  return output;
}

Job LearnedController::observe(double now_s, const Situation& situation, bool prefer_fallback) {
  // After a stall, periods are skipped rather than made up.
  const double periods = std::floor((now_s - started_s_ + kTimeSlackS) / period_s_);
  next_request_s_ = started_s_ + (periods + 1) * period_s_;
  asked_s_ = now_s;
  asked_ = true;
  answered_ = late_ = false;
  if (now_s >= doubted_until_s_[prefer_fallback ? 1 : 0])
    fallback_share_ = std::clamp(fallback_share_ + (prefer_fallback ? 1 : -1) * period_s_ / kHandOverS, 0.0, 1.0);
  const PolicySituation seen{situation, periods * period_s_, action_};
  Job job;
  for (size_t p = 0; p < observers_.size(); ++p) job.tensors[first_tensor_ + p] = observers_[p].observe(seen);
  return job;
}

void LearnedController::each_state(Archive& visit) {
  for (Observer& observer : observers_) observer.each_state(visit);
  visit(started_s_, next_request_s_, asked_s_, asked_, answered_, late_, late_results_, fallback_share_, action_,
        targets_rad_, doubted_until_s_);
}

}  // namespace go2
