# Copy this folder to tune it. go2_deploy/policy/mpc.py explains each value.
format: 1
controller: mpc
about: The same convex MPC for the G1, with a wrench at each foot.
robot: g1
period_s: 0.02
plan_delay_s: 0.008
uses_map: false
height_m: 0.68

commands:
  vx: [-0.3, 0.5]
  vy: [-0.2, 0.2]
  wz: [-0.6, 0.6]
  swing_height_m: [0.03, 0.12]
  default_swing_height_m: 0.06
postures: {height_m: [-0.09, 0.04], roll_rad: [-0.1, 0.1], pitch_rad: [-0.1, 0.25]}

gaits:
  - {name: walk, period_s: 0.7, stance_share: 0.6, lifts_at: {left: 0, right: 0.5}}

stepping:
  acceleration: 0.5
  longest_leg_m: 0.85
  velocity_gain_s: 0.16
  reach_m: 0.3
  narrowest_m: 0.11
  shift_m: 0.12
  wake_m: [0.07, 0.11]
  lead_s: 0.3
  stretch_s_per_m: 0
  slope_share: 0

planning:
  horizon_s: 1.0
  stages: 11
  weights: {position: [10, 10, 1000], angle: [200, 170, 50], velocity: [3, 0.8, 10], spin: [3, 3, 0.5]}
  force_weight: 3
  moment_weight: 50
  shift_weight: 100
  friction: 0.5
  force_n: [15, 800]
  sole_share: 0.8

tracking:
  swing_stiffness: 780
  swing_damping: 40
  sole_stiffness: 40
  sole_damping: 1.5
  trunk_stiffness: 50
  trunk_damping: 5
  stance_kd: 1
  adaptation_s: 5
  leash_m: 0.04

joints:
  joint: {kp: 40, kd: 1.5, viscous_friction: 0.05, dry_friction: 0.1}
  hip: {armature: 0.01}
  hip_pitch: {stand_rad: -0.3}
  hip_roll: {armature: 0.025}
  knee: {stand_rad: 0.6, armature: 0.025}
  ankle: {armature: 0.007}
  ankle_pitch: {stand_rad: -0.3}
  waist: {kp: 300, kd: 6}
  shoulder_pitch: {stand_rad: 0.25}
  left_shoulder_roll: {stand_rad: 0.22}
  right_shoulder_roll: {stand_rad: -0.22}
  elbow: {stand_rad: 0.8}
