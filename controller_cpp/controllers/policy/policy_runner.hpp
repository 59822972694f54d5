// Asks for inference every policy period, and turns the answers into joint targets on time.
#pragma once

#include "common/trip.hpp"
#include "controllers/policy/observer.hpp"

namespace go2 {

/// The main policy, and a fallback that stays warm beside it.
inline constexpr size_t kMaxPolicies = 2;

/// A request holds each policy's flat inputs, and its result their flat outputs under the same id.
struct Inference {
  uint64_t id = 0;
  std::array<std::span<const float>, kMaxPolicies> tensors;
};

class PolicyRunner {
 public:
  /// A fallback must share the main policy's joints, gains and timing.
  PolicyRunner(const std::vector<PolicySpec>& policies, double timeout_s, double max_speed);

  /// Clears history and memory. The targets are `pose` until the first action.
  void start(double now_s, const Joints& pose);
  /// Takes a result, if one came, and applies the waiting action once its delay has passed.
  Trip advance(double now_s, const Inference* result);
  bool due(double now_s) const { return !asked_ && now_s + kTimeSlackS >= next_request_s_; }
  /// `situation` needs neither its gait time nor its last action: they are kept here.
  Inference request(double now_s, Situation situation, bool prefer_fallback);

  const Joints& targets_rad() const { return targets_rad_; }
  /// It has lately given a value that is not finite, while the main policy drove.
  bool fallback_failed(double now_s) const { return now_s < doubted_until_s_[1]; }
  uint32_t late_results() const { return late_results_; }
  bool awaiting_result() const { return asked_ && !answered_; }
  void each_state(auto& visit) {
    for (Observer& observer : observers_) observer.each_state(visit);
    visit(started_s_, next_request_s_, asked_s_, asked_, answered_, late_, id_, late_results_, fallback_share_, action_,
          targets_rad_, doubted_until_s_);
  }

 private:
  bool accept(double now_s, const Inference& result);

  double timeout_s_, period_s_, delay_s_;
  std::array<JointSpec, kJoints> joints_;
  std::vector<Observer> observers_;
  std::vector<size_t> output_sizes_;
  double started_s_ = 0, next_request_s_ = 0, asked_s_ = 0;
  bool asked_ = false;  ///< From a request until its action applies.
  bool answered_ = false, late_ = false;
  uint64_t id_ = 0;
  uint32_t late_results_ = 0;
  double fallback_share_ = 0;
  std::array<double, kMaxPolicies> doubted_until_s_{-HUGE_VAL, -HUGE_VAL};
  Joints action_{}, targets_rad_{};
};

}  // namespace go2
