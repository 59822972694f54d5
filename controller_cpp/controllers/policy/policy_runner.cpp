#include "controllers/policy/policy_runner.hpp"

#include <stdexcept>

namespace go2 {
namespace {

constexpr double kHandOverS = 0.2;
/// An idle policy that failed must be sound for this long before it may drive.
constexpr double kDoubtS = 1;

}  // namespace

PolicyRunner::PolicyRunner(const std::vector<PolicySpec>& policies, double timeout_s, double max_speed)
    : timeout_s_(timeout_s),
      period_s_(policies.at(0).period_s),
      delay_s_(policies[0].action_delay_s),
      joints_(policies[0].joints) {
  if (policies.size() > kMaxPolicies) throw std::invalid_argument("there is room for two policies");
  for (const PolicySpec& policy : policies) {
    observers_.emplace_back(policy, max_speed);
    output_sizes_.push_back(total_size(policy.model.outputs));
  }
}

void PolicyRunner::start(double now_s, const Joints& pose) {
  for (Observer& observer : observers_) observer.reset();
  started_s_ = next_request_s_ = now_s;
  asked_ = false;
  fallback_share_ = 0;
  action_ = {};
  targets_rad_ = pose;
}

/// Only a policy that has a share in the action can spoil it. An idle one that fails starts afresh.
bool PolicyRunner::accept(double now_s, const Inference& result) {
  const std::array shares{1 - fallback_share_, fallback_share_};
  Joints blended{};
  for (size_t p = 0; p < observers_.size(); ++p) {
    const std::span<const float> outputs = result.tensors[p];
    if (outputs.size() == output_sizes_[p] && all_finite(outputs)) {
      observers_[p].remember(outputs);
      for (int j = 0; j < kJoints; ++j) blended[j] += shares[p] * outputs[j];
    } else if (shares[p] > 0) {
      return false;
    } else {
      observers_[p].reset();
      doubted_until_s_[p] = now_s + kDoubtS;
    }
  }
  for (int j = 0; j < kJoints; ++j) action_[j] = joints_[j].action_clip.clamp(blended[j]);
  return true;
}

Trip PolicyRunner::advance(double now_s, const Inference* result) {
  if (!asked_) return Trip::none;
  const double waited_s = now_s - asked_s_;
  if (result != nullptr && result->id == id_ && !answered_) {
    if (!accept(now_s, *result)) return Trip::invalid_action;
    answered_ = true;
  }
  if (waited_s + kTimeSlackS < delay_s_) return Trip::none;
  if (!answered_) {
    late_results_ += late_ ? 0 : 1;
    late_ = true;
    return waited_s > delay_s_ + timeout_s_ ? Trip::late_inference : Trip::none;
  }
  for (int j = 0; j < kJoints; ++j) targets_rad_[joints_[j].motor] = joints_[j].target_rad(action_[j]);
  asked_ = false;
  return Trip::none;
}

Inference PolicyRunner::request(double now_s, Situation situation, bool prefer_fallback) {
  // After a stall, periods are skipped rather than made up.
  const double periods = std::floor((now_s - started_s_ + kTimeSlackS) / period_s_);
  next_request_s_ = started_s_ + (periods + 1) * period_s_;
  asked_s_ = now_s;
  asked_ = true;
  answered_ = late_ = false;
  if (now_s >= doubted_until_s_[prefer_fallback ? 1 : 0])
    fallback_share_ = std::clamp(fallback_share_ + (prefer_fallback ? 1 : -1) * period_s_ / kHandOverS, 0.0, 1.0);
  situation.gait_time_s = periods * period_s_;
  situation.last_action = action_;
  Inference request{++id_, {}};
  for (size_t p = 0; p < observers_.size(); ++p) request.tensors[p] = observers_[p].observe(situation);
  return request;
}

}  // namespace go2
