#include "controllers/mpc/mpc_controller.hpp"

#include <stdexcept>
#include <utility>

namespace go2 {
namespace {

constexpr double kStillBelow = 0.01;
/// In choosing a gait, turning counts as the speed of a foot this far out.
constexpr double kTurningRadiusM = 0.25;
constexpr double kYawLeashRad = 0.15, kSettleSpeed = 0.15;
constexpr double kHeightSpeed = 0.2, kTiltRate = 0.8, kJointSpeed = 1;
constexpr double kFirstStageShare = 0.55, kClimbSpanS = 0.15;
/// An error of speed that calls for the fastest gait, and one from which the strides quicken.
constexpr double kPushedSpeed = 0.3, kHurryFromSpeed = 0.25, kMostHurry = 0.5;
/// The foot that is farthest from where the body will be after this long steps first. After a push it hardly waits.
constexpr double kFirstStepS = 0.2, kWokenLeadShare = 0.2;
constexpr double kLongestStrideM = 0.36, kMostStretchS = 0.4;
/// An overdue foot feels for the ground with this share of the weight.
constexpr double kProbeShare = 0.22;
constexpr double kDueShare = 0.9, kHeldAboveM = 0.005, kHeldSpeed = 0.3;
constexpr double kShortestStageS = 0.012;

double approach(double from, double to, double most) { return from + std::clamp(to - from, -most, most); }

Vec3 shortened(const Vec3& v, double most) { return v * std::min(1.0, most / std::max(norm(v), 1e-9)); }

MpcSpec checked(MpcSpec spec, const Skeleton& skeleton) {
  if (std::ssize(spec.joints) != skeleton.joints)
    throw std::invalid_argument("the controller is for a robot with another number of joints");
  if (spec.gaits.empty() || spec.planning.stages < 1 || spec.planning.stages > kMaxStages)
    throw std::invalid_argument("an MPC needs a gait, and from 1 to 16 stages");
  return spec;
}

}  // namespace

MpcController::MpcController(const Skeleton& skeleton, const CoreSettings& settings, const MpcSpec& spec)
    : skeleton_(&skeleton),
      spec_(checked(spec, skeleton)),
      timeout_s_(settings.inference_timeout_s),
      traits_{.joints = skeleton.joints,
              .commands = spec.commands,
              .needs_map = spec.uses_map,
              .postures = spec.postures,
              .abilities = spec.abilities},
      gait_(spec.gaits, skeleton.legs),
      footsteps_(skeleton, spec),
      question_(float_count<Problem>()),
      answer_size_(float_count<Plan>()) {
  for (int j = 0; j < skeleton.joints; ++j) {
    const JointModel& joint = spec.joints[j];
    traits_.stand_pose_rad[j] = joint.stand_rad;
    traits_.hold_kp[j] = joint.kp;
    traits_.hold_kd[j] = joint.kd;
    traits_.torque_limit_nm[j] = joint.torque_limit_nm;
  }
}

void MpcController::start(double now_s, const Joints& pose_rad) {
  in_charge_ = asked_ = fresh_ = false;
  last_step_s_ = next_request_s_ = followed_.asked_s = now_s;
  targets_rad_ = pose_rad;
}

/// Until the first plan, the feet share the weight.
void MpcController::take_over(double now_s, const Multibody& body) {
  in_charge_ = true;
  gait_.reset();
  footsteps_.start(body);
  observer_.start(body);
  course_ = {times(body.centre(), {1, 1, 0}), body.base().orientation.yaw(), {}};
  posture_ = {body.base().position.z - footsteps_.ground_after(0, gait_).middle.z};
  followed_ = {.asked_s = now_s, .stage_count = 1};
  for (int leg = 0; leg < skeleton_->legs; ++leg)
    followed_.plan.stages[0].loads[leg].linear.z = body.mass_kg() * kGravity / skeleton_->legs;
}

void MpcController::take(std::span<const float> answer) {
  answered_ = answer.size() == answer_size_ && all_finite(answer);
  if (answered_) {
    unpack(answer, awaited_.plan);
    return;
  }
  asked_ = false;
  if (!late_) ++missed_;  // a late one has been counted
}

Trip MpcController::receive(double now_s, const Answer& answer) {
  if (asked_ && answer) take(*answer);
  if (asked_ && now_s + kTimeSlackS >= awaited_.asked_s + spec_.plan_delay_s) {
    if (answered_) {
      followed_ = awaited_;
      asked_ = false;
    } else if (!late_) {
      ++missed_;
    }
    late_ = !answered_;
    fresh_ = answered_;
  }
  const double overdue_s = now_s - followed_.asked_s - spec_.period_s - spec_.plan_delay_s;
  return overdue_s > timeout_s_ ? Trip::no_plan : Trip::none;
}

double MpcController::speed_error(const Multibody& body) const {
  return norm(times(body.centre_velocity(), {1, 1, 0}) - course_.velocity());
}

/// A standing robot steps when the point at which it would come to rest strays from the middle of its feet.
void MpcController::decide_to_step(const Multibody& body, const Twist& command) {
  const Ground ground = footsteps_.ground_after(0, gait_);
  const double fall_s = std::sqrt(std::max(body.centre().z - ground.middle.z, 0.1) / kGravity);
  // The feet show a sudden push well before the estimator believes it.
  Vec3 velocity = body.centre_velocity();
  for (int leg = 0; leg < skeleton_->legs && gait_.standing(); ++leg)
    velocity += body.foot(leg).velocity.linear * (-1.0 / skeleton_->legs);
  const Vec3 capture = body.centre() + velocity * fall_s;
  const Vec3 astray = Quat::from_yaw(course_.yaw_rad).unrotate(capture - ground.middle);
  const Vec3& most = spec_.stepping.wake_m;
  const bool woken = std::hypot(astray.x / most.x, astray.y / most.y) > 1;
  if (!woken && command.magnitude() < kStillBelow) return;

  int farthest = 0;
  const auto distance_m = [&](int leg) {
    return norm(times(footsteps_.footholds(leg)[0].point_m - capture + course_.velocity() * kFirstStepS, {1, 1, 0}));
  };
  for (int leg = 1; leg < skeleton_->legs; ++leg) farthest = distance_m(leg) > distance_m(farthest) ? leg : farthest;
  const double speed = std::hypot(command.vx, command.vy) + kTurningRadiusM * std::abs(command.wz);
  const bool pushed = speed_error(body) > kPushedSpeed;
  gait_.keep_stepping(pushed || (woken && gait_.standing()) ? HUGE_VAL : speed, farthest,
                      woken ? kWokenLeadShare * spec_.stepping.lead_s : spec_.stepping.lead_s);
}

/// The course runs ahead on a leash, so that the robot makes up for lost ground, but does not bolt after a push.
void MpcController::steer(double dt_s, const Multibody& body, const Situation& situation) {
  const Twist &wanted = situation.command, &last = course_.command;
  const Vec3 allowed = shortened({wanted.vx, wanted.vy, 0}, footsteps_.top_speed());
  const Vec3 gain = shortened(allowed - Vec3{last.vx, last.vy, 0}, spec_.stepping.acceleration * dt_s);
  course_.command = {last.vx + gain.x, last.vy + gain.y, wanted.wz};
  course_ = course_.after(dt_s);
  const Vec3 centre = times(body.centre(), {1, 1, 0});
  if (gait_.standing()) {
    const Vec3 middle = times(footsteps_.ground_after(0, gait_).middle, {1, 1, 0});
    course_.position += shortened(middle - course_.position, kSettleSpeed * dt_s);
  } else {
    course_.position = centre + shortened(course_.position - centre, spec_.tracking.leash_m);
  }
  const double yaw_rad = body.base().orientation.yaw();
  course_.yaw_rad =
      yaw_rad + std::clamp(std::remainder(course_.yaw_rad - yaw_rad, 2 * kPi), -kYawLeashRad, kYawLeashRad);

  const Posture& asked = situation.posture;
  const double height_m = spec_.height_m + asked.height_m + footsteps_.taller_m();
  posture_ = {approach(posture_.height_m, height_m, kHeightSpeed * dt_s),
              approach(posture_.roll_rad, asked.roll_rad, kTiltRate * dt_s),
              approach(posture_.pitch_rad, asked.pitch_rad, kTiltRate * dt_s)};
  for (int j = 0; j < skeleton_->joints; ++j)
    targets_rad_[j] = approach(targets_rad_[j], spec_.joints[j].stand_rad, kJointSpeed * dt_s);
}

/// In the frame of a `Problem`.
TrunkState MpcController::goal_after(double time_s, const Multibody& body) const {
  const double yaw_rad = body.base().orientation.yaw();
  const Quat heading = Quat::from_yaw(yaw_rad);
  const Course course = course_.after(time_s);
  const double span_s = kClimbSpanS;
  const Ground ground = footsteps_.ground_after(time_s, gait_), later = footsteps_.ground_after(time_s + span_s, gait_);
  const Quat turned = Quat::from_yaw(course.yaw_rad);
  const auto pitch_rad = [&](const Ground& of) {
    return -spec_.stepping.slope_share * std::atan(turned.unrotate(of.slope).x);
  };

  Vec3 position = course.position - body.centre();
  const auto base_z = [&](const Course& on, const Ground& over) {
    return over.middle.z + std::min(posture_.height_m, footsteps_.highest_base_m(on, over));
  };
  position.z = base_z(course, ground) - body.base().position.z;
  const Vec3 tilt = turned.rotate({posture_.roll_rad, posture_.pitch_rad + pitch_rad(ground), 0});
  const Vec3 climb{0, 0, (base_z(course.after(span_s), later) - base_z(course, ground)) / span_s};
  return {.position = heading.unrotate(position),
          .angle = heading.unrotate(tilt) + Vec3{0, 0, course.yaw_rad - yaw_rad},
          .velocity = heading.unrotate(course.velocity()) + climb,
          .spin = {0, 0, course.command.wz}};
}

/// Stages grow longer toward the horizon, and end where a foot lifts or lands.
void MpcController::divide_horizon(Problem& problem) const {
  std::array<GaitScheduler::Swings, kMaxFeet> swings;
  for (int leg = 0; leg < skeleton_->legs; ++leg) swings[leg] = gait_.swings(leg);
  const int count = problem.stage_count = spec_.planning.stages;
  double from_s = 0;
  for (int k = 0; k < count; ++k) {
    const double even_s = std::max((spec_.planning.horizon_s - from_s) / (count - k), kShortestStageS);
    const double usual_s = even_s * std::min(1.0, kFirstStageShare + 0.15 * k);
    double event_s = HUGE_VAL;
    for (const auto& of_leg : swings) {
      for (const auto& swing : of_leg)
        for (const double at_s : {swing.lift_s, swing.land_s})
          if (at_s >= from_s + kShortestStageS) event_s = std::min(event_s, at_s);
    }
    const double to_s = event_s < from_s + 1.4 * usual_s ? event_s : from_s + usual_s, middle_s = (from_s + to_s) / 2;

    Stage& stage = problem.stages[k];
    stage.duration_s = to_s - from_s;
    for (int leg = 0; leg < skeleton_->legs; ++leg) {
      for (const auto& swing : swings[leg]) {
        if (swing.lift_s > middle_s) break;
        stage.foothold[leg] = swing.land_s > middle_s ? Stage::kInTheAir : stage.foothold[leg] + 1;
        if (swing.land_s > middle_s) break;
      }
    }
    from_s = to_s;
  }
}

std::span<const float> MpcController::ask(double now_s, const Multibody& body) {
  const double yaw_rad = body.base().orientation.yaw();
  const Quat heading = Quat::from_yaw(yaw_rad), to_heading = heading.inverse();
  const Vec3 centre = times(body.centre(), {1, 1, 0});
  footsteps_.choose(body, gait_, {centre, course_.yaw_rad, course_.command}, posture_.height_m);

  Problem problem{.start = {.angle = rotation_vector(to_heading * body.base().orientation),
                            .velocity = to_heading.rotate(body.centre_velocity()),
                            .spin = to_heading.rotate(body.base_velocity().angular)},
                  .mass_kg = body.mass_kg(),
                  .inverse_inertia = body.inertia().turned(to_heading).inverse(),
                  .unknown_load = observer_.load({})};
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    problem.footholds[leg] = footsteps_.footholds(leg);
    for (Foothold& foothold : problem.footholds[leg]) {
      foothold.point_m = to_heading.rotate(foothold.point_m - body.centre());
      foothold.yaw_rad -= yaw_rad;
    }
  }
  divide_horizon(problem);
  double end_s = 0;
  for (Stage& stage : std::span(problem.stages).first(problem.stage_count))
    stage.goal = goal_after(end_s += stage.duration_s, body);

  awaited_ = {.asked_s = now_s, .yaw_rad = yaw_rad, .stages = problem.stages, .stage_count = problem.stage_count};
  asked_ = true;
  answered_ = late_ = false;
  // After a stall, periods are skipped rather than made up.
  next_request_s_ += (std::floor((now_s - next_request_s_ + kTimeSlackS) / spec_.period_s) + 1) * spec_.period_s;
  pack(problem, question_);
  return question_;
}

/// A foot may land early or late, so of the stages around this time it takes one with the same feet down.
int MpcController::stage_at(double now_s) const {
  const int last = std::clamp(followed_.stage_count, 1, kMaxStages) - 1;
  int stage = 0;
  for (double left_s = now_s - followed_.asked_s; stage < last && left_s >= followed_.stages[stage].duration_s; ++stage)
    left_s -= followed_.stages[stage].duration_s;
  for (const int near : {stage, std::min(stage + 1, last), std::max(stage - 1, 0)}) {
    bool same = true;
    for (int leg = 0; leg < skeleton_->legs; ++leg)
      same = same && gait_.swinging(leg) == (followed_.stages[near].foothold[leg] == Stage::kInTheAir);
    if (same) return near;
  }
  return stage;
}

WholeBodyTask MpcController::task_at(double now_s, const Multibody& body, double lift_m) const {
  const PlannedStage& stage = followed_.plan.stages[stage_at(now_s)];
  const Quat planned_in = Quat::from_yaw(followed_.yaw_rad), heading = Quat::from_yaw(body.base().orientation.yaw());
  WholeBodyTask task{.acceleration = stage.acceleration.turned(planned_in),
                     .unknown_load = observer_.load(heading),
                     .targets_rad = targets_rad_};
  const TrunkState goal = goal_after(0, body);
  const Vec3 error = goal.angle - rotation_vector(heading.inverse() * body.base().orientation);
  task.acceleration.angular += heading.rotate(error) * spec_.tracking.trunk_stiffness +
                               (goal.spin - body.base_velocity().angular) * spec_.tracking.trunk_damping;

  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    WholeBodyTask::Foot& foot = task.feet[leg];
    foot.stands = !gait_.swinging(leg);
    if (foot.stands) {
      foot.load = stage.loads[leg].turned(planned_in);
    } else {
      foot.motion = footsteps_.motion(leg, body, gait_, lift_m);
      if (gait_.swung_s(leg) > gait_.swing_s(leg)) foot.load.linear.z = kProbeShare * body.mass_kg() * kGravity;
    }
  }
  return task;
}

/// A leg that swings hard can look loaded. Before its time, a foot has landed only if it is held above its path.
FeetDown MpcController::on_the_ground(const Multibody& body, const Situation& situation) const {
  FeetDown down = situation.feet_down;
  for (int leg = 0; leg < skeleton_->legs; ++leg) {
    const double swung_s = gait_.swung_s(leg), swing_s = gait_.swing_s(leg);
    if (!gait_.swinging(leg) || swung_s > kDueShare * swing_s) continue;
    const FootMotion path = footsteps_.motion(leg, body, gait_, situation.swing_height_m);
    const Multibody::Foot& foot = body.foot(leg);
    down[leg] = down[leg] && path.velocity.linear.z < 0 && foot.pose.position.z > path.pose.position.z + kHeldAboveM &&
                std::abs(foot.velocity.linear.z) < kHeldSpeed;
  }
  return down;
}

/// Strides slow down among steps, and quicken after a push.
void MpcController::keep_time(double dt_s, const Multibody& body, const Situation& situation) {
  const double speed =
      std::max(std::min(std::hypot(situation.command.vx, situation.command.vy), footsteps_.top_speed()), kStillBelow);
  const double spare_s = std::max(kLongestStrideM / speed - spec_.gaits.back().period_s, 0.0);
  const double stretch_s = std::min({spec_.stepping.stretch_s_per_m * footsteps_.step_m(), spare_s, kMostStretchS});
  const double hurry = 1 + std::clamp(speed_error(body) - kHurryFromSpeed, 0.0, kMostHurry);
  gait_.advance(dt_s, on_the_ground(body, situation), stretch_s, hurry);
}

Controller::Output MpcController::step(double now_s, const Situation& situation, const Joints* /*others_targets_rad*/) {
  const RobotState& state = situation.state;
  const Pose& base = situation.map.base;
  Joints q = state.q;
  for (int j = 0; j < skeleton_->joints; ++j) q[j] -= situation.given_rad[j];
  const Multibody body(*skeleton_, base, Spatial{situation.velocity, state.gyro}.turned(base.orientation), q, state.dq);
  const double dt_s = std::min(now_s - std::exchange(last_step_s_, now_s), spec_.period_s);
  if (!in_charge_) take_over(now_s, body);

  observer_.update(dt_s, spec_.tracking.adaptation_s, body);
  steer(dt_s, body, situation);
  decide_to_step(body,
                 course_.command.magnitude() > situation.command.magnitude() ? course_.command : situation.command);
  keep_time(dt_s, body, situation);
  footsteps_.follow(dt_s, body, gait_, spec_.uses_map ? situation.map.grid : nullptr);
  if (std::exchange(fresh_, false)) {
    for (int leg = 0; leg < skeleton_->legs; ++leg)
      footsteps_.aim(leg, Quat::from_yaw(followed_.yaw_rad).rotate(followed_.plan.shifts_m[leg]));
  }

  Output output;
  if (!asked_ && now_s + kTimeSlackS >= next_request_s_) output.question = ask(now_s, body);
  const WholeBodyResult result = control_whole_body(spec_, body, state, task_at(now_s, body, situation.swing_height_m));
  observer_.expect(result.load);
  output.motors = result.motors;
  return output;
}

void MpcController::each_state(Archive& visit) {
  gait_.each_state(visit);
  footsteps_.each_state(visit);
  observer_.each_state(visit);
  for (TimedPlan* timed : {&followed_, &awaited_})
    visit(timed->plan, timed->asked_s, timed->yaw_rad, timed->stages, timed->stage_count);
  visit(in_charge_, last_step_s_, next_request_s_, course_, posture_, targets_rad_, asked_, answered_, late_, fresh_,
        missed_);
}

}  // namespace go2
