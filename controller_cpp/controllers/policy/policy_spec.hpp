// Everything about a policy that its model does not say. Python validates a bundle into this.
#pragma once

#include <string>
#include <vector>

#include "common/posture.hpp"
#include "common/twist.hpp"
#include "mapping/lane.hpp"
#include "robots/state.hpp"

namespace go2 {

enum class Term : uint8_t {
  base_lin_vel = 0,
  base_ang_vel = 1,
  projected_gravity = 2,
  velocity_command = 3,
  joint_pos = 4,
  joint_vel = 5,
  last_action = 6,
  gait_phase = 7,
  swing_height = 8,
  map = 9,
  external = 10,
  foot_contact = 11,
  leg_phase = 12,
  roll_pitch = 13,
  constant = 14,
  joint_lost = 15,
  joint_failed = 16,
};
GO2_NAMES(Term, base_lin_vel, base_ang_vel, projected_gravity, velocity_command, joint_pos, joint_vel, last_action,
          gait_phase, swing_height, map, external, foot_contact, leg_phase, roll_pitch, constant, joint_lost,
          joint_failed);

/// No axis gets more than `margin`, plus `share` of its command. A rate of zero is off.
struct TrimSpec {
  double rate_per_s = 0, margin = 0, share = 0;
};
GO2_FIELDS(TrimSpec, rate_per_s, margin, share);

struct TermSpec {
  Term term = Term::base_ang_vel;
  /// One for each value, applied in this order. A map has none: its channels do the same. A constant is its scale.
  std::vector<double> scale;
  std::vector<Interval> clip;
  std::vector<int> ages{0};              ///< The frames to output, in order; 0 is the newest.
  Vec3 point_m;                          ///< base_lin_vel: where on the base it is measured.
  double period_s = 1, still_below = 0;  ///< Under this norm of the command, the clock and the trim are zero.
  MapLayout map;
  double wake_speed = 0;          ///< gait_phase: it also runs while the body is faster than this. Zero is off.
  TrimSpec trim;                  ///< velocity_command.
  size_t first_external = 0;      ///< external: where its values begin. It has as many as it has scales.
  double quickening_s_per_m = 0;  ///< gait_phase: the share by which it runs faster, for each m/s.
  std::vector<double> offset;     ///< None, or one for each value. It is added between the scale and the clip.
  std::array<int, kMaxFeet> feet{0, 1, 2, 3};  ///< foot_contact: the feet, in the policy's order.
  std::array<double, kMaxFeet> phases{};       ///< leg_phase: how far each leg's clock is ahead, in periods.
  bool sawtooth = false;                       ///< leg_phase: it gives the phase itself, rather than its sine.
  double still_value = 0;                      ///< leg_phase: what it gives under `still_below`.

  bool restarts = false;    ///< leg_phase: it begins again whenever the robot sets off.
  std::vector<int> picked;  ///< If any, only these of its raw values are given, in this order.

  /// For a policy that drives this many joints.
  size_t size(size_t joints) const;
};
GO2_FIELDS(TermSpec, term, scale, clip, ages, point_m, period_s, still_below, map, wake_speed, trim, first_external,
           quickening_s_per_m, offset, feet, phases, sawtooth, still_value, restarts, picked);

struct InputSpec {
  std::vector<TermSpec> terms;
  bool by_frame = false;    ///< Whole frames follow each other, rather than each term's history.
  bool start_zero = false;  ///< History starts as zeros, rather than as copies of the first frame.
};
GO2_FIELDS(InputSpec, terms, by_frame, start_zero);

struct TensorSpec {
  std::string name;
  std::vector<int64_t> shape;

  size_t size() const;
};
GO2_FIELDS(TensorSpec, name, shape);

/// The model's inputs are the observations, then the memory; its outputs the action, then the memory.
struct ModelSpec {
  std::string bytes;
  std::vector<TensorSpec> inputs, outputs;
};
GO2_FIELDS(ModelSpec, inputs, outputs);

size_t total_size(const std::vector<TensorSpec>& tensors);

struct JointSpec {
  int motor = 0;                 ///< SDK2's index.
  double default_rad = 0;        ///< `joint_pos` is measured from here.
  double action_offset_rad = 0;  ///< The target at zero action.
  double action_scale = 0, kp = 0, kd = 0, torque_limit_nm = 0;
  Interval action_clip, target_clip_rad;
  double target_smoothing = 0;  ///< The share of the last target that the next one keeps.

  double target_rad(double action) const { return target_clip_rad.clamp(action_offset_rad + action_scale * action); }
  double next_target_rad(double last_rad, double action) const {
    const double wanted_rad = target_rad(action);
    return wanted_rad + target_smoothing * (last_rad - wanted_rad);
  }
  /// The action that would have asked for this target. A joint that no action moves keeps its `own`.
  double action_behind(double given_rad, double own) const {
    return action_scale == 0 ? own : (given_rad - action_offset_rad) / action_scale;
  }
};
GO2_FIELDS(JointSpec, motor, default_rad, action_offset_rad, action_scale, kp, kd, torque_limit_nm, action_clip,
           target_clip_rad, target_smoothing);

struct PolicySpec {
  double period_s = 0.02, action_delay_s = 0;
  std::vector<JointSpec> joints;  ///< In the policy's order.
  CommandRanges commands;
  std::vector<InputSpec> inputs;
  ModelSpec model;
  std::vector<JointSpec> held;  ///< The robot's other joints, which stay at their defaults.
  Abilities abilities;
  PostureRanges postures;
  bool shares_load = false;

  bool observes(Term term) const;
  bool needs_map() const { return observes(Term::map); }
  bool knows_damage() const { return observes(Term::joint_lost) || observes(Term::joint_failed); }
};
GO2_FIELDS(PolicySpec, period_s, action_delay_s, joints, commands, inputs, model, held, abilities, postures,
           shares_load);

}  // namespace go2
