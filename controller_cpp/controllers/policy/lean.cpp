#include "controllers/policy/lean.hpp"

#include "common/spatial.hpp"
#include "robots/go2/body/kinematics.hpp"
#include "robots/go2/body/skeleton.hpp"

namespace go2 {
namespace {

constexpr double kSinkingSpeed = 0.12, kRisingSpeed = 0.25, kRightingRate = 0.5;
/// A standing policy takes a quicker tilt for a shove, and steps.
constexpr double kLeaningRate = 0.25;
/// Each foot stands farther out by this share of the crouch. A low trunk tips sooner over a narrow track.
constexpr double kSpreadShare = 0.5;
/// A policy walks on legs that are nearly as long as they can be, so a tilt that needs more lowers the trunk.
constexpr double kSpareLegM = 0.015;
/// A straighter leg has so little leverage that its stiffness cannot be given to a bent one.
constexpr double kStraightestKneeRad = -0.95;
constexpr Interval kHangingRad{-1.2, 1.2};
/// A policy counts on its joints' own friction, of which the foot feels less as a knee bends. Without more damping in
/// its place, a crouching trot rocks. The most is the gain of a damped robot.
constexpr Interval kFrictionFactor{0.8, 2};
constexpr double kMostKd = 3;
constexpr double kMostStiffening = 3;
constexpr Interval kOwnTiltRad{-0.2, 0.2};
constexpr double kOwnTiltS = 0.7;

double stepped(double from, double to, double down_per_s, double up_per_s) {
  return std::clamp(to, from - down_per_s * kStepS, from + up_per_s * kStepS);
}

/// From the real trunk's frame to the upright one's.
Quat tilt_of(const Posture& posture) { return Quat::from_angles(posture.roll_rad, posture.pitch_rad, 0); }

void set_leg(int leg, const Vec3& values, Joints& joints) {
  for (int axis = 0; axis < 3; ++axis) joints[3 * leg + axis] = values[axis];
}

/// The speeds of the upright leg's joints are this matrix, transposed, times its foot's velocity.
Mat3 inverse_jacobian(int leg, Joints upright_rad) {
  double& knee_rad = upright_rad[3 * leg + 2];
  knee_rad = std::min(knee_rad, kStraightestKneeRad);
  // The hip has no leverage on a foot that is level with it.
  double& thigh_rad = upright_rad[3 * leg + 1];
  thigh_rad = kHangingRad.clamp(thigh_rad + knee_rad / 2) - knee_rad / 2;
  return Mat3{LegKinematics(leg, upright_rad).jacobian}.inverse();
}

}  // namespace

Situation seen_upright(const Situation& real, const Posture& posture) {
  const Quat tilt = tilt_of(posture);
  Situation seen = real;
  RobotState& state = seen.state;
  state.orientation = real.state.orientation.normalized() * tilt.inverse();
  state.gyro = tilt.rotate(real.state.gyro);
  seen.velocity = tilt.rotate(real.velocity);
  seen.map.base.orientation = real.map.base.orientation * tilt.inverse();
  seen.map.base.position.z -= posture.height_m;

  // A trot balances by how far aside of the weight its feet are, so the upright trunk rolls plumb over the real one.
  const Vec3 shift_m{0, state.orientation.unrotate({0, 0, 1}).y * posture.height_m, posture.height_m};
  const Vec3 shift_speed{0, state.gyro.x * posture.height_m, 0};
  for (int leg = 0; leg < kLegs; ++leg) {
    const LegKinematics real_leg(leg, real.state.q);
    const double left = leg % 2 == 1 ? 1 : -1;
    const Vec3 inward_m{0, left * kSpreadShare * posture.height_m, 0};
    set_leg(leg, angles_for(leg, tilt.rotate(real_leg.foot) + shift_m + inward_m), state.q);
    const Vec3 foot_speed = tilt.rotate(real_leg.foot_velocity(leg, real.state.dq)) + shift_speed;
    set_leg(leg, inverse_jacobian(leg, state.q).transposed_times(foot_speed), state.dq);
  }
  return seen;
}

/// Each motor takes its own share of the foot's stiffness as its gains, so that little of it waits for the next
/// command.
MotorCommand for_the_real_legs(const MotorCommand& command, const RobotState& upright, const RobotState& real,
                               const Posture& posture) {
  const Quat tilt = tilt_of(posture);
  MotorCommand motors = command;
  for (int leg = 0; leg < kLegs; ++leg) {
    const Vec3 kp = of_leg(leg, command.kp);
    const Vec3 kd = of_leg(leg, command.kd);
    const Vec3 spring_nm = times(kp, of_leg(leg, command.q) - of_leg(leg, upright.q));
    const Mat3 inverse = inverse_jacobian(leg, upright.q);
    const LegKinematics real_leg(leg, real.q);
    for (int axis = 0; axis < 3; ++axis) {
      const int joint = 3 * leg + axis;
      // The speeds of the upright joints, for a unit speed of this one.
      const Vec3 ratio = inverse.transposed_times(tilt.rotate(real_leg.jacobian[axis]));
      motors.kp[joint] = std::min(dot(kp, times(ratio, ratio)), kMostStiffening * command.kp[joint]);
      const double kd_of_the_foot = dot(kd, times(ratio, ratio));
      const double with_friction = kd_of_the_foot * kFrictionFactor.clamp(dot(ratio, ratio));
      motors.kd[joint] = std::min(with_friction, std::max(kMostKd, command.kd[joint]));
      if (motors.kp[joint] > 0) motors.q[joint] = real.q[joint] + dot(ratio, spring_nm) / motors.kp[joint];
    }
  }
  return motors;
}

const Posture& Lean::follow(const Posture& asked, const Quat& attitude) {
  if (asked == Posture{}) {
    own_roll_rad_ = 0;
    own_pitch_rad_ = 0;
  } else {
    const Quat upright = attitude.normalized() * tilt_of(held_).inverse();
    own_roll_rad_ += (kOwnTiltRad.clamp(upright.roll()) - own_roll_rad_) * kStepS / kOwnTiltS;
    own_pitch_rad_ += (kOwnTiltRad.clamp(upright.pitch()) - own_pitch_rad_) * kStepS / kOwnTiltS;
  }
  const double highest_hip_m =
      kHipXM * std::abs(std::sin(asked.pitch_rad)) + (kHipYM + kShoulderM) * std::abs(std::sin(asked.roll_rad));
  const double height_m = std::min(asked.height_m, kSpareLegM - highest_hip_m);
  held_.height_m = stepped(held_.height_m, height_m, kSinkingSpeed, kRisingSpeed);
  const double rate = asked == Posture{} ? kRightingRate : kLeaningRate;
  held_.roll_rad = stepped(held_.roll_rad, asked.roll_rad - own_roll_rad_, rate, rate);
  held_.pitch_rad = stepped(held_.pitch_rad, asked.pitch_rad - own_pitch_rad_, rate, rate);
  return held_;
}

}  // namespace go2
