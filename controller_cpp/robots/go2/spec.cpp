#include "robots/go2/spec.hpp"

#include "estimation/estimator.hpp"
#include "robots/go2/body/skeleton.hpp"

namespace go2 {
namespace {

constexpr double kUnfoldedCalfRad = -2.0;
/// The lowest that an owner has read.
constexpr double kFoldedHardCalfRad = -2.894;

constexpr HungPoses kHung{
    .check_rad = each_leg(0, 0.8, -1.4),
    .check_travel_rad = each_leg(0.25, 0.25, -0.25),
    // Spread, so that no two legs meet, and with the knees well off their stops.
    .sweep_rad = {-0.15, 0.8, -1.5, 0.15, 0.8, -1.5, -0.15, 0.8, -1.5, 0.15, 0.8, -1.5},
    // The two diagonals move against each other, so that the trunk stays nearly still.
    .sweep_travel_rad = {0.15, 0.25, 0.3, -0.15, -0.25, -0.3, -0.15, -0.25, -0.3, 0.15, 0.25, 0.3},
    // A leg's joints are a third of a turn apart, or their inertias could not be told from each other.
    .sweep_phase_rad = each_leg(0, 2 * kPi / 3, 2 * kPi / 3 * 2),
};

// The thighs swing over the back, where the pushing side's reach farther.
constexpr RollPoses kRoll{
    .fold_rad = each_leg(0, 1.4, -2.7),
    .left_pushes_rad = {-0.1, 2.8, -1.5, 0.7, 3.2, -2, -0.1, 2.8, -1.5, 0.7, 3.2, -2},
    .right_pushes_rad = {-0.7, 3.2, -2, 0.1, 2.8, -1.5, -0.7, 3.2, -2, 0.1, 2.8, -1.5},
};

PerJoint<Interval> joint_ranges_rad() {
  PerJoint<Interval> ranges{};
  for (int j = 0; j < kJoints; ++j) ranges[j] = joint_range_rad(j);
  return ranges;
}

}  // namespace

const RobotSpec& go2_robot() {
  static const RobotSpec kGo2{
      .joints = kJoints,
      .skeleton = &kGo2Skeleton,
      .range_rad = joint_ranges_rad(),
      .folds_further_rad = each_leg(0, 0, joint_range_rad(2).low - kFoldedHardCalfRad),
      .rated_torque_nm = kMotorTorqueNm,
      .driving_torque_nm = kDrivingTorqueNm,
      .no_load_speed = kNoLoadSpeed,
      .crouch_rad = each_leg(0, 1.36, -2.65),  // feet under the hips, with the belly just off the ground
      .sunk_rad = {-0.55, 1.3, -2.65, 0.55, 1.3, -2.65, -0.55, 1.3, -2.65, 0.55, 1.3, -2.65},
      .level_soles_m = 0.08,
      .hung = kHung,
      .roll = &kRoll,
      .joints_per_limb = kJoints / kLegs,
      .unfolded = [](const Joints& q) { return std::min({q[2], q[5], q[8], q[11]}) > kUnfoldedCalfRad; },
      .safe_stop = [](double damping_kd) { return MotorCommand::damping(kJoints, damping_kd); },
      .make_estimator = []() -> std::unique_ptr<StateEstimator> { return std::make_unique<QuadrupedEstimator>(); },
      .codec = go2_codec(),
  };
  return kGo2;
}

}  // namespace go2
