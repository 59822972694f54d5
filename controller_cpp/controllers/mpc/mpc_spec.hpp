// All that an MPC bundle says. Python validates one into this, and go2_deploy/policy/mpc.py explains each value.
#pragma once

#include <string>
#include <vector>

#include "common/posture.hpp"
#include "common/twist.hpp"
#include "mapping/lane.hpp"
#include "robots/state.hpp"

namespace go2 {

struct GaitSpec {
  double period_s = 0.5, stance_share = 0.6;
  double up_to_speed = HUGE_VAL;
  std::array<double, kMaxFeet> phases{};  ///< When each foot lifts, in periods.
};
GO2_FIELDS(GaitSpec, period_s, stance_share, up_to_speed, phases);

struct SteppingSpec {
  double velocity_gain_s = 0, reach_m = 0, narrowest_m = 0, shift_m = 0;
  Vec3 wake_m;
  double lead_s = 0, stretch_s_per_m = 0, slope_share = 0;
  double acceleration = 0, longest_leg_m = 0;
  double stair_speed = HUGE_VAL;
};
GO2_FIELDS(SteppingSpec, velocity_gain_s, reach_m, narrowest_m, shift_m, wake_m, lead_s, stretch_s_per_m, slope_share,
           acceleration, longest_leg_m, stair_speed);

/// The state of the single rigid body, or a weight for each part of it.
struct TrunkState {
  Vec3 position, angle, velocity, spin;
};
GO2_FIELDS(TrunkState, position, angle, velocity, spin);

struct PlanningSpec {
  double horizon_s = 0;
  int stages = 0;
  TrunkState weights;
  double force_weight = 0, moment_weight = 0, shift_weight = 0;
  double friction = 0;
  Interval force_n;
  double sole_share = 0;
};
GO2_FIELDS(PlanningSpec, horizon_s, stages, weights, force_weight, moment_weight, shift_weight, friction, force_n,
           sole_share);

struct TrackingSpec {
  double swing_stiffness = 0, swing_damping = 0, sole_stiffness = 0, sole_damping = 0;
  double trunk_stiffness = 0, trunk_damping = 0, stance_kd = 0;
  double adaptation_s = 0, leash_m = 0;
};
GO2_FIELDS(TrackingSpec, swing_stiffness, swing_damping, sole_stiffness, sole_damping, trunk_stiffness, trunk_damping,
           stance_kd, adaptation_s, leash_m);

struct JointModel {
  double stand_rad = 0, kp = 0, kd = 0;
  double armature = 0, viscous_friction = 0, dry_friction = 0;
  double torque_limit_nm = HUGE_VAL;
};
GO2_FIELDS(JointModel, stand_rad, kp, kd, armature, viscous_friction, dry_friction, torque_limit_nm);

struct MpcSpec {
  double period_s = 0.02, plan_delay_s = 0, height_m = 0;
  bool uses_map = false;
  CommandRanges commands;
  PostureRanges postures;
  std::vector<GaitSpec> gaits;  ///< The slowest first.
  SteppingSpec stepping;
  PlanningSpec planning;
  TrackingSpec tracking;
  std::vector<JointModel> joints;  ///< In the order of the robot's motors.
  std::string solver_library;
  Abilities abilities;

  bool needs_map() const { return uses_map; }
};
GO2_FIELDS(MpcSpec, period_s, plan_delay_s, height_m, uses_map, commands, postures, gaits, stepping, planning, tracking,
           joints, solver_library, abilities);

}  // namespace go2
