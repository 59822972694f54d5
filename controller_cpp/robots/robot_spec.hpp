// All that the supervisor and the live loop know about a kind of robot.
#pragma once

#include <memory>

#include "robots/skeleton.hpp"

namespace go2 {

class Codec;           // transport/dds/codec.hpp
class StateEstimator;  // estimation/odometry.hpp

/// Where the joints go while the robot hangs in the air.
struct HungPoses {
  Joints check_rad{}, check_travel_rad{};                     ///< The joint check moves one joint at a time.
  Joints sweep_rad{}, sweep_travel_rad{}, sweep_phase_rad{};  ///< The sweep swings them all.
};

/// How a fallen robot rolls onto its belly.
struct RollPoses {
  Joints fold_rad{};
  Joints left_pushes_rad{}, right_pushes_rad{};  ///< The legs of that side push against the ground.
};

struct RobotSpec {
  RobotKind kind = RobotKind::go2;
  int joints = 0;  ///< At most `kMaxJoints`.
  const Skeleton* skeleton = nullptr;

  PerJoint<Interval> range_rad{};
  Joints folds_further_rad{};  ///< How far below that published range a real joint's stop may be.
  Joints rated_torque_nm{};
  Joints driving_torque_nm{};  ///< What a real motor gives, which the guard against stalling goes by.
  Joints no_load_speed{};      ///< At this speed a sound motor has no torque left.

  Joints crouch_rad{};       ///< Standing up passes through this pose, and lying down ends in it.
  Joints sunk_rad{};         ///< On its belly with its legs spread, so that it stays where it is on stairs.
  double level_soles_m = 0;  ///< A fixed pose is safe while the soles differ in height by less.
  /// No fixed pose holds it up. It starts on its feet, its controller drives whenever it is powered, and it cannot
  /// lie down.
  bool must_balance = false;
  double least_height_m = -HUGE_VAL;  ///< With its base nearer to its soles, it has collapsed.
  HungPoses hung;
  const RollPoses* roll = nullptr;  ///< Null if it cannot get up.
  int joints_per_limb = 1;
  /// False if the legs are folded as those of a robot that lies on the ground.
  bool (*unfolded)(const Joints& q) = nullptr;

  /// What the motors get in an emergency, and when the controller is gone. It must be safe to hold for ever.
  MotorCommand (*safe_stop)(double damping_kd) = nullptr;
  std::unique_ptr<StateEstimator> (*make_estimator)() = nullptr;
  const Codec* codec = nullptr;  ///< Null where there is no DDS.

  /// How far an angle lies beyond where a sound joint can be.
  double excess_rad(int joint, double q) const {
    return std::max({range_rad[joint].low - folds_further_rad[joint] - q, q - range_rad[joint].high, 0.0});
  }
};

}  // namespace go2
