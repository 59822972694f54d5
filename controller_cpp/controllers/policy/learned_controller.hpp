// The controller that runs a learned policy: it asks for inference every period, and applies each action on time.
#pragma once

#include "common/settings.hpp"
#include "controllers/policy/lean.hpp"
#include "controllers/policy/load_sharing.hpp"
#include "controllers/policy/observer.hpp"

namespace go2 {

/// Its questions are the policy's flat inputs, and their answers the flat outputs.
class LearnedController final : public Controller {
 public:
  LearnedController(const CoreSettings& settings, const PolicySpec& policy);

  const ControllerTraits& traits() const override { return traits_; }

  /// The targets are `pose_rad` until the first action.
  void start(double now_s, const Joints& pose_rad) override;
  /// Its gait clock begins in step with the feet.
  void start_in_stride(double now_s, const Situation& situation) override;
  /// Applies the waiting action once its delay has passed. After an answer that is not finite, it starts afresh.
  Trip receive(double now_s, const Answer& answer) override;
  Output step(double now_s, const Situation& situation, const Joints* others_targets_rad) override;

  uint32_t late_results() const override { return late_results_; }
  void each_state(Archive& visit) override;

 private:
  bool accept(std::span<const float> outputs);
  Output step_leaning(double now_s, const Situation& situation, const Joints* others_targets_rad);
  Output step_upright(double now_s, const Situation& situation, const Joints* others_targets_rad);
  Joints action_behind(const Joints& targets_rad) const;
  std::span<const float> observe(double now_s, const Situation& situation, const Joints& last_action);

  double timeout_s_, period_s_, delay_s_, stride_s_;
  bool shares_load_;
  std::vector<JointSpec> joints_, held_;
  ControllerTraits traits_;
  Observer observer_;
  size_t output_size_;
  double started_s_ = 0, next_request_s_ = 0, asked_s_ = 0, clock_ahead_s_ = 0;
  bool asked_ = false;  ///< From a request until its action applies.
  bool answered_ = false, late_ = false;
  uint32_t late_results_ = 0;
  Joints action_{}, targets_rad_{};
  Lean lean_;
  LoadSharing load_sharing_;
};

}  // namespace go2
