// The model-based controller. It asks for a plan in every period, and follows the latest at every step.
#pragma once

#include "common/settings.hpp"
#include "controllers/controller.hpp"
#include "controllers/mpc/footsteps.hpp"
#include "controllers/mpc/load_observer.hpp"
#include "controllers/mpc/whole_body.hpp"

namespace go2 {

/// Its jobs hold a packed `Problem`, and their results a packed `Plan`.
class MpcController final : public Controller {
 public:
  /// Throws `std::invalid_argument` if `spec` does not fit the robot.
  MpcController(const Skeleton& skeleton, const CoreSettings& settings, const MpcSpec& spec);

  const ControllerTraits& traits() const override { return traits_; }
  void start(double now_s, const Joints& pose_rad) override;
  /// A plan takes effect a fixed time after its problem. Until one does, the last one goes on.
  Trip receive(double now_s, const Answer& answer) override;
  Output step(double now_s, const Situation& situation, const Joints* others_targets_rad) override;
  /// Solves that were late, and those that found no plan.
  uint32_t late_results() const override { return missed_; }
  void each_state(Archive& visit) override;

 private:
  /// A plan, with what it takes to read it.
  struct TimedPlan {
    Plan plan;
    double asked_s = 0, yaw_rad = 0;
    std::array<Stage, kMaxStages> stages{};
    int stage_count = 0;
  };

  void take_over(double now_s, const Multibody& body);
  void take(std::span<const float> answer);
  double speed_error(const Multibody& body) const;
  void decide_to_step(const Multibody& body, const Twist& command);
  void steer(double dt_s, const Multibody& body, const Situation& situation);
  TrunkState goal_after(double time_s, const Multibody& body) const;
  void divide_horizon(Problem& problem) const;
  std::span<const float> ask(double now_s, const Multibody& body);
  FeetDown on_the_ground(const Multibody& body, const Situation& situation) const;
  void keep_time(double dt_s, const Multibody& body, const Situation& situation);
  int stage_at(double now_s) const;
  WholeBodyTask task_at(double now_s, const Multibody& body, double lift_m) const;

  const Skeleton* skeleton_;
  MpcSpec spec_;
  double timeout_s_;
  ControllerTraits traits_;
  GaitScheduler gait_;
  Footsteps footsteps_;
  LoadObserver observer_;
  std::vector<float> question_;
  size_t answer_size_;

  bool in_charge_ = false;
  double last_step_s_ = 0, next_request_s_ = 0;
  Course course_;
  Posture posture_;  ///< On its way to the one that is asked for. Its height is over the ground.
  Joints targets_rad_{};
  TimedPlan followed_, awaited_;
  bool asked_ = false, answered_ = false, late_ = false, fresh_ = false;
  uint32_t missed_ = 0;
};

}  // namespace go2
