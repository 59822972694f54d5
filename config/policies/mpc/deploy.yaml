# Copy this folder to tune it. go2_deploy/policy/mpc.py explains each value.
format: 1
controller: mpc
about: Convex MPC with whole-body control. It uses the map, and takes a posture.
period_s: 0.02
plan_delay_s: 0.006 # a plan takes effect this long after its problem, so a live run is the same as a trial
uses_map: true
height_m: 0.3

commands:
  vx: [-0.8, 1.2]
  vy: [-0.5, 0.5]
  wz: [-1.2, 1.2]
  swing_height_m: [0.04, 0.15]
  default_swing_height_m: 0.07
  uneven_speed: 0.5
abilities: {step_m: 0.08, drop_m: 0.08, gap_m: 0}
postures: {height_m: [-0.1, 0.04], roll_rad: [-0.3, 0.3], pitch_rad: [-0.3, 0.3]}

gaits:
  - {name: walk, up_to_speed: 0.15, period_s: 0.9, stance_share: 0.76, lifts_at: {FR: 0, RL: 0.25, FL: 0.5, RR: 0.75}}
  - {name: trot, period_s: 0.46, stance_share: 0.55, lifts_at: {FR: 0, RL: 0, FL: 0.5, RR: 0.5}}

stepping:
  acceleration: 4
  velocity_gain_s: 0.15 # Raibert's gain
  reach_m: 0.22
  longest_leg_m: 0.385
  narrowest_m: 0.1
  shift_m: 0
  wake_m: [0.09, 0.06]
  lead_s: 0.1
  stretch_s_per_m: 1 # with more, it stands too long on two feet, and tips over on the way down
  slope_share: 0.8
  stair_speed: 0.3

planning:
  horizon_s: 0.4
  stages: 8
  weights: {position: [50, 50, 400], angle: [100, 100, 50], velocity: [5, 5, 3], spin: [0.3, 0.3, 0.5]}
  force_weight: 0.2
  friction: 0.55
  force_n: [8, 250]

tracking:
  swing_stiffness: 700
  swing_damping: 22
  trunk_stiffness: 0
  trunk_damping: 0
  stance_kd: 1
  adaptation_s: 0.5
  leash_m: 0.05

joints:
  joint: {kp: 40, kd: 1} # for standing up and lying down
  hip: {armature: 0.019, viscous_friction: 0.23, dry_friction: 0.23}
  thigh: {stand_rad: 0.8, armature: 0.021, viscous_friction: 0.23, dry_friction: 0.21}
  calf: {stand_rad: -1.6, armature: 0.043, viscous_friction: 0.25, dry_friction: 0.82}
