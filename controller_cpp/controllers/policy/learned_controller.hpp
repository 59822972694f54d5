// The controller that runs learned policies: it asks for inference every period, and applies each action on time.
#pragma once

#include "common/settings.hpp"
#include "controllers/policy/observer.hpp"

namespace go2 {

/// The main policy, and a fallback that runs beside it so that its history is warm.
inline constexpr size_t kMaxPolicies = 2;

/// Its jobs hold each policy's flat inputs, and their results the flat outputs.
class LearnedController final : public Controller {
 public:
  /// `policies` is the main one, then its fallback if it has one. That must share its joints, gains and timing.
  /// Their tensors begin at `first_tensor` in each job.
  LearnedController(const CoreSettings& settings, std::span<const PolicySpec> policies, size_t first_tensor = 0);

  const ControllerTraits& traits() const override { return traits_; }
  /// The fallback cannot for a while after it has given a value that is not finite.
  bool can_play(double now_s, Role role) const override;

  /// The targets are `pose_rad` until the first action.
  void start(double now_s, const Joints& pose_rad) override;
  /// Applies the waiting action once its delay has passed.
  Trip receive(double now_s, const Job* result) override;
  /// When the role changes, it blends from one policy's action to the other's.
  Output step(double now_s, const Situation& situation, Role role) override;

  uint32_t late_results() const override { return late_results_; }
  void each_state(Archive& visit) override;

 private:
  bool accept(double now_s, const Job& result);
  Job observe(double now_s, const Situation& situation, bool prefer_fallback);

  double timeout_s_, period_s_, delay_s_;
  size_t first_tensor_;
  bool knows_damage_;
  std::vector<JointSpec> joints_, held_;
  ControllerTraits traits_;
  std::vector<Observer> observers_;
  std::vector<size_t> output_sizes_;
  double started_s_ = 0, next_request_s_ = 0, asked_s_ = 0;
  bool asked_ = false;  ///< From a request until its action applies.
  bool answered_ = false, late_ = false;
  uint32_t late_results_ = 0;
  double fallback_share_ = 0;
  std::array<double, kMaxPolicies> doubted_until_s_{-HUGE_VAL, -HUGE_VAL};
  Joints action_{}, targets_rad_{};
};

}  // namespace go2
