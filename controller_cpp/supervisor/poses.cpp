#include "supervisor/poses.hpp"

#include "supervisor/hung_motions.hpp"

namespace go2 {
namespace {

constexpr double kSettleIntoStandS = 0.5;
/// The body must be down before it has had time to pitch over the front legs.
constexpr double kFoldToSinkS = 0.08, kSinkKp = 40, kSinkKd = 1.5;

}  // namespace

void Poses::stand_as(const ControllerTraits& walker) {
  hold_kp_ = walker.hold_kp;
  hold_kd_ = walker.hold_kd;
  for (int j = 0; j < robot_->joints; ++j) stand_rad_[j] = robot_->range_rad[j].clamp(walker.stand_pose_rad[j]);
}

void Poses::begin(double now_s, const Joints& from_rad) {
  from_rad_ = from_rad;
  begun_s_ = now_s;
  get_up_.start(from_rad);
}

void Poses::roll(double dt_s, const RobotState& state) {
  get_up_.update(dt_s, *robot_->roll, state, radians(settings_.max_stand_up_tilt_deg));
}

Posing Poses::servo(const Joints& targets_rad, double kp, double kd) const {
  return {{.q = targets_rad, .kp = same_for_each(robot_->joints, kp), .kd = same_for_each(robot_->joints, kd)}};
}

Posing Poses::move(const Joints& from_rad, const Joints& to_rad, double progress) const {
  return servo(blend(from_rad, to_rad, progress), settings_.pose_kp, settings_.pose_kd);
}

Posing Poses::command(double now_s, const ModeMachine& modes) const {
  constexpr double kTuckS = ModeMachine::kTuckS, kRiseS = ModeMachine::kStandUpS - kTuckS;
  const double elapsed_s = now_s - modes.entered_s();
  const auto hung = [&](const HungMotion& motion) {
    return Posing{servo(motion.targets_rad, motion.kp, motion.kd).motors, motion.torque_limit_nm, motion.checked_joint};
  };
  if (modes.sinking()) return servo(blend(from_rad_, robot_->sunk_rad, elapsed_s / kFoldToSinkS), kSinkKp, kSinkKd);
  switch (modes.mode()) {
    case Mode::standing_up:
      if (elapsed_s < kTuckS) return move(from_rad_, robot_->crouch_rad, elapsed_s / kTuckS);
      return move(robot_->crouch_rad, stand_rad_, (elapsed_s - kTuckS) / kRiseS);
    case Mode::standing:
      return move(from_rad_, stand_rad_, elapsed_s / kSettleIntoStandS);
    case Mode::lying_down:
      return move(from_rad_, robot_->crouch_rad, elapsed_s / ModeMachine::kLieDownS);
    case Mode::walking:  // and lifted
      return {
          {.q = blend(from_rad_, stand_rad_, (now_s - begun_s_) / kSettleIntoStandS), .kp = hold_kp_, .kd = hold_kd_}};
    case Mode::getting_up:
      return servo(get_up_.targets_rad(), settings_.pose_kp, settings_.pose_kd);
    case Mode::checking_joints:
      return hung(joint_check(*robot_, from_rad_, elapsed_s));
    case Mode::exciting:
      return hung(sweep(*robot_, from_rad_, elapsed_s));
    case Mode::passive:
    case Mode::emergency:
      break;
  }
  return {robot_->safe_stop(settings_.damping_kd)};
}

}  // namespace go2
