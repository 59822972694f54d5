#include "controllers/mpc/whole_body.hpp"

namespace go2 {
namespace {

/// Keeps a nearly straight leg's joints from racing.
constexpr double kStraightLegM = 0.02;
/// The plan keeps a margin of friction, of which this loop may use some.
constexpr double kFrictionMargin = 1.25, kMostTwistShare = 0.5;
/// How readily the base's turning and a sole's moments give way, beside the forces.
constexpr double kTurningGives = 0.03, kMomentGives = 0.03;
/// Making up for all of a joint's friction would let it chatter.
constexpr double kFrictionShare = 0.9, kFullFrictionSpeed = 0.5;
/// A motor's own loop takes this much damping at most. The rest is sent as torque.
constexpr double kMostKd = 5;

/// The motion of all the joints follows from the base's acceleration, since each foot's is given.
class Legs {
 public:
  Legs(const MpcSpec& spec, const Multibody& body, const WholeBodyTask& task) : spec_(spec), body_(body) {
    const auto drifts = body.effort({}, {}).foot_acceleration;
    for (int leg = 0; leg < body.skeleton().legs; ++leg) {
      inverses_[leg] = body.foot(leg).jacobian.damped_inverse(kStraightLegM);
      wanted_[leg] = (task.feet[leg].stands ? Spatial{} : task.feet[leg].motion.acceleration) - drifts[leg];
    }
  }

  /// The rates of a leg's joints that give its foot one rate, while the base has another.
  Spatial joint_rates(int leg, const Spatial& of_foot, const Spatial& of_base) const {
    return inverses_[leg] * (of_foot - of_base.at(body_.foot(leg).pose.position - body_.base().position));
  }

  /// With the rotors.
  Multibody::Effort effort(const Spatial& base_acceleration) const {
    const Skeleton& skeleton = body_.skeleton();
    Joints accelerations{};
    for (int leg = 0; leg < skeleton.legs; ++leg) {
      const Spatial rates = joint_rates(leg, wanted_[leg], base_acceleration);
      for (int k = 0; k < skeleton.joints_per_leg; ++k) accelerations[skeleton.first_joint(leg) + k] = rates[k];
    }
    Multibody::Effort effort = body_.effort(base_acceleration, accelerations);
    for (int j = 0; j < skeleton.joints; ++j) effort.torque_nm[j] += spec_.joints[j].armature * accelerations[j];
    return effort;
  }

 private:
  const MpcSpec& spec_;
  const Multibody& body_;
  std::array<Mat6, kMaxFeet> inverses_;
  std::array<Spatial, kMaxFeet> wanted_;
};

Spatial within_limits(const PlanningSpec& spec, const FootShape& foot, const Quat& sole, const Spatial& load) {
  const double down_n = std::clamp(load.linear.z, 0.0, spec.force_n.high);
  const auto within = [&](double value, double multiple) {
    return std::clamp(value, -multiple * down_n, multiple * down_n);
  };
  const Quat heading = Quat::from_yaw(foot.flat() ? sole.yaw() : 0);
  const auto [force, moment] = load.turned(heading.inverse());
  const double sliding =
      std::min(1.0, kFrictionMargin * spec.friction * down_n / std::max(std::hypot(force.x, force.y), 1e-9));
  const double length_m = spec.sole_share * foot.half_length_m, width_m = spec.sole_share * foot.half_width_m;
  return Spatial{{force.x * sliding, force.y * sliding, down_n},
                 {within(moment.x, width_m), within(moment.y, length_m),
                  within(moment.z, kMostTwistShare * spec.friction * foot.half_length_m)}}
      .turned(heading);
}

struct Balance {
  Spatial acceleration;
  std::array<Spatial, kMaxFeet> loads{};
  Spatial total;
};

/// The plan knows nothing of the legs' own inertia, so its loads and its acceleration do not quite agree. Each gives
/// way by least squares, and the base's turning gives least.
Balance balance(const MpcSpec& spec, const Multibody& body, const WholeBodyTask& task, const Legs& legs) {
  const Skeleton& skeleton = body.skeleton();
  const Spatial needed = legs.effort(task.acceleration).load - task.unknown_load;
  const double turning = kTurningGives / body.inertia().rows[1].y;
  const Spatial base_gives{Vec3{1, 1, 1}, {turning, turning, turning}};
  const double twisting = skeleton.foot.flat() ? kMomentGives : 0;
  const Spatial foot_gives{{1, 1, 1}, {twisting, twisting, twisting}};
  const auto lever = [&](int leg) { return body.foot(leg).pose.position - body.centre(); };

  Mat6 inertia, give;
  Spatial missing = needed;
  for (int k = 0; k < 6; ++k) {
    inertia.columns[k] = legs.effort(task.acceleration + Spatial::unit(k)).load - task.unknown_load - needed;
    give.add_square(inertia.columns[k] * base_gives[k]);
  }
  for (int leg = 0; leg < skeleton.legs; ++leg) {
    if (!task.feet[leg].stands) continue;
    missing = missing - task.feet[leg].load.from(lever(leg));
    for (int k = 0; k < 6; ++k) give.add_square(Spatial::unit(k).from(lever(leg)) * foot_gives[k]);
  }

  const Spatial multiplier = give.inverse() * missing;
  Balance found;
  for (int leg = 0; leg < skeleton.legs; ++leg) {
    found.loads[leg] = task.feet[leg].load;
    if (!task.feet[leg].stands) continue;
    const Spatial change = times(times(foot_gives, foot_gives), multiplier.at(lever(leg)));
    found.loads[leg] =
        within_limits(spec.planning, skeleton.foot, body.foot(leg).pose.orientation, found.loads[leg] + change);
    found.total += found.loads[leg].from(lever(leg));
  }
  found.acceleration = task.acceleration + inertia.inverse() * (found.total - needed);
  return found;
}

/// A spring and a damper at the foot. Each joint's own share of them is left to its motor, which acts without delay.
void add_impedance(const TrackingSpec& gains, const Multibody::Foot& foot, const FootMotion& motion, int first,
                   int count, MotorCommand& motors) {
  const auto for_each_axis = [](double linear, double angular) {
    return Spatial{{linear, linear, linear}, {angular, angular, angular}};
  };
  const Spatial stiffness = for_each_axis(gains.swing_stiffness, gains.sole_stiffness);
  const Spatial damping = for_each_axis(gains.swing_damping, gains.sole_damping);
  const Spatial error{motion.pose.position - foot.pose.position,
                      rotation_vector(motion.pose.orientation * foot.pose.orientation.inverse())};
  const Spatial pull = times(stiffness, error) + times(damping, motion.velocity - foot.velocity);
  for (int k = 0; k < count; ++k) {
    const Spatial& column = foot.jacobian.columns[k];
    motors.torque[first + k] += dot(column, pull);
    motors.kp[first + k] = dot(column, times(stiffness, column));
    motors.kd[first + k] = std::min(dot(column, times(damping, column)), kMostKd);
  }
}

}  // namespace

WholeBodyResult control_whole_body(const MpcSpec& spec, const Multibody& body, const RobotState& state,
                                   const WholeBodyTask& task) {
  const Skeleton& skeleton = body.skeleton();
  const Legs legs(spec, body, task);
  const Balance found = balance(spec, body, task, legs);
  MotorCommand motors{.q = state.q, .dq = state.dq, .torque = legs.effort(found.acceleration).torque_nm};

  for (int leg = 0; leg < skeleton.legs; ++leg) {
    const WholeBodyTask::Foot& foot = task.feet[leg];
    const Spatial pushing = body.foot(leg).jacobian.transposed_times(found.loads[leg]);
    const Spatial speeds = legs.joint_rates(leg, foot.stands ? Spatial{} : foot.motion.velocity, body.base_velocity());
    const int first = skeleton.first_joint(leg);
    for (int k = 0; k < skeleton.joints_per_leg; ++k) {
      const JointModel& joint = spec.joints[first + k];
      const double friction_nm = joint.viscous_friction * speeds[k] +
                                 joint.dry_friction * std::clamp(speeds[k] / kFullFrictionSpeed, -1.0, 1.0);
      motors.torque[first + k] += friction_nm * kFrictionShare - pushing[k];
      if (!foot.stands) continue;
      motors.dq[first + k] = speeds[k];
      motors.kd[first + k] = spec.tracking.stance_kd;
    }
    if (!foot.stands) add_impedance(spec.tracking, body.foot(leg), foot.motion, first, skeleton.joints_per_leg, motors);
  }
  for (int j = skeleton.first_joint(skeleton.legs); j < skeleton.joints; ++j) {
    motors.q[j] = task.targets_rad[j];
    motors.dq[j] = 0;
    motors.kp[j] = spec.joints[j].kp;
    motors.kd[j] = spec.joints[j].kd;
  }
  return {motors, found.total};
}

}  // namespace go2
