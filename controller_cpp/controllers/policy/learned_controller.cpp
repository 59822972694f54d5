#include "controllers/policy/learned_controller.hpp"

#include "common/archive.hpp"

namespace go2 {
namespace {

/// At this speed a joint that the policy does not drive goes to its pose, rad/s.
constexpr double kHeldSpeed = 1;

double stride_of(const PolicySpec& policy) {
  for (const InputSpec& input : policy.inputs)
    for (const TermSpec& term : input.terms)
      if (term.term == Term::gait_phase) return term.period_s;
  return 0;
}

}  // namespace

LearnedController::LearnedController(const CoreSettings& settings, const PolicySpec& policy)
    : timeout_s_(settings.inference_timeout_s),
      period_s_(policy.period_s),
      delay_s_(policy.action_delay_s),
      stride_s_(stride_of(policy)),
      shares_load_(policy.shares_load),
      joints_(policy.joints),
      held_(policy.held),
      observer_(policy, settings.max_speed),
      output_size_(total_size(policy.model.outputs)) {
  std::vector<JointSpec> all = policy.held;
  all.insert(all.end(), joints_.begin(), joints_.end());
  traits_ = {.joints = static_cast<int>(all.size()),
             .commands = policy.commands,
             .needs_map = policy.needs_map(),
             .postures = policy.postures,
             .abilities = policy.abilities};
  for (const JointSpec& joint : all) {
    traits_.stand_pose_rad[joint.motor] = joint.default_rad;
    traits_.hold_kp[joint.motor] = joint.kp;
    traits_.hold_kd[joint.motor] = joint.kd;
    traits_.torque_limit_nm[joint.motor] = joint.torque_limit_nm;
  }
}

void LearnedController::start(double now_s, const Joints& pose_rad) {
  observer_.reset();
  started_s_ = next_request_s_ = now_s;
  clock_ahead_s_ = 0;
  asked_ = false;
  action_ = {};
  lean_ = {};
  load_sharing_ = {};
  targets_rad_ = pose_rad;
}

/// Our policies stand on the front right and rear left feet in the second half of their clock's period.
void LearnedController::start_in_stride(double now_s, const Situation& situation) {
  start(now_s, situation.state.q);
  const auto [front_right, front_left, rear_right, rear_left] = situation.feet_down;
  const bool second_half = std::ranges::count(std::array{front_right, rear_left, !front_left, !rear_right}, true) > 2;
  clock_ahead_s_ = stride_s_ * (second_half ? 0.75 : 0.25);
}

bool LearnedController::accept(std::span<const float> outputs) {
  if (outputs.size() != output_size_ || !all_finite(outputs)) {
    observer_.reset();
    return false;
  }
  observer_.remember(outputs);
  for (size_t j = 0; j < joints_.size(); ++j) action_[j] = joints_[j].action_clip.clamp(outputs[j]);
  return true;
}

Trip LearnedController::receive(double now_s, const Answer& answer) {
  if (!asked_) return Trip::none;
  if (answer) {
    answered_ = true;
    if (!accept(*answer)) return Trip::invalid_action;
  }
  const double waited_s = now_s - asked_s_;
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

Controller::Output LearnedController::step(double now_s, const Situation& situation, const Joints* others_targets_rad) {
  Output output = step_leaning(now_s, situation, others_targets_rad);
  if (shares_load_) load_sharing_.step(situation, output.motors);
  return output;
}

Controller::Output LearnedController::step_leaning(double now_s, const Situation& situation,
                                                   const Joints* others_targets_rad) {
  const Posture& posture =
      lean_.follow(situation.on_the_level ? situation.posture : Posture{}, situation.state.orientation);
  if (posture == Posture{}) return step_upright(now_s, situation, others_targets_rad);
  const Situation upright = seen_upright(situation, posture);
  const Output output = step_upright(now_s, upright, others_targets_rad);
  return {for_the_real_legs(output.motors, upright.state, situation.state, posture), output.question, &targets_rad_};
}

Controller::Output LearnedController::step_upright(double now_s, const Situation& situation,
                                                   const Joints* others_targets_rad) {
  for (const JointSpec& joint : held_) {
    double& target_rad = targets_rad_[joint.motor];
    target_rad += std::clamp(joint.default_rad - target_rad, -kHeldSpeed * kStepS, kHeldSpeed * kStepS);
  }
  Output output{{.q = targets_rad_, .kp = traits_.hold_kp, .kd = traits_.hold_kd}};
  if (asked_ || now_s + kTimeSlackS < next_request_s_) return output;
  const Joints last_action = others_targets_rad != nullptr ? action_behind(*others_targets_rad) : action_;
  output.question = observe(now_s, situation, last_action);
  return output;
}

/// A policy that stands by must see what the motors really got, or its history would not fit the robot's motion.
Joints LearnedController::action_behind(const Joints& targets_rad) const {
  Joints action = action_;
  for (size_t j = 0; j < joints_.size(); ++j)
    action[j] = joints_[j].action_behind(targets_rad[joints_[j].motor], action_[j]);
  return action;
}

std::span<const float> LearnedController::observe(double now_s, const Situation& situation, const Joints& last_action) {
  // After a stall, periods are skipped rather than made up.
  const double periods = std::floor((now_s - started_s_ + kTimeSlackS) / period_s_);
  next_request_s_ = started_s_ + (periods + 1) * period_s_;
  asked_s_ = now_s;
  asked_ = true;
  answered_ = late_ = false;
  return observer_.observe({situation, clock_ahead_s_ + periods * period_s_, last_action});
}

void LearnedController::each_state(Archive& visit) {
  observer_.each_state(visit);
  lean_.each_state(visit);
  load_sharing_.each_state(visit);
  visit(started_s_, next_request_s_, asked_s_, clock_ahead_s_, asked_, answered_, late_, late_results_, action_,
        targets_rad_);
}

}  // namespace go2
