# `limp`: one blind policy for the whole robot, a lost calf or leg, and any one motor that is dead, locked or weak.
format: 2
policy:
  knows_damage: true
  vx: [-0.4, 0.8]
  vy: [-0.3, 0.3]
  wz: [-1.0, 1.0]
  # One foot bears the robot alone for half of each stride, so the strides are short.
  gait: {period_s: 0.4, lift: 0.85}
  layers: {blind: [256, 128], critic: [256, 128]}
world:
  follow_failures: 0  # the shipped policy was trained on fixed shares
  wake_speed: 0.3
  episode_s: 8
  randomise: {payload_kg: [-0.5, 3], friction: [0.5, 1.25], motor_strength: [0.88, 1.1], joint_scale: [0.4, 1.5],
              spin_friction_share: 0.85, elliptic_cone_share: 0.1, extra_delay_shares: [0.75, 0.2, 0.05]}
  # Three legs must lean and spread, so the posture counts for less than in the other recipes. Lifting the feet
  # counts for more, or it slides a lone foot along, and so does contact, or it sits down to stand still.
  rewards:
    {alive: 4, velocity: 0.7, mean_velocity: 1.1, progress: 1.4, yaw_rate: 0.4, mean_yaw_rate: 0.6,
     gait: 1.4, clearance_shortfall: -20, clearance_excess: -2, drag: -0.3, stance: -0.6, hip_angle: -0.1, slip: -0.06,
     body_contact: -4, kick: -0.5, roll: -1, pitch: -1.2, height: -2, crouch: -20, vertical_speed: -0.4, rocking: -0.015,
     torque: -3e-4, action_change: -0.025, action_jerk: -0.005, joint_speed: 0, overspeed: -0.08, joint_limit: -1.5,
     impact: -0.001, fidget: -0.012, steep: -15}
  tasks:
    whole: {terrain: flat, drive: free, max_speed: 0.8, stop_share: 0.3, share: 0.05}
    no-calf: {terrain: flat, drive: free, max_speed: 0.8, stop_share: 0.3, damage: no_calf, share: 0.09}
    no-leg: {terrain: flat, drive: free, max_speed: 0.8, stop_share: 0.3, damage: no_leg, share: 0.1}
    dead: {terrain: flat, drive: free, max_speed: 0.8, stop_share: 0.3, damage: dead, share: 0.13}
    locked: {terrain: flat, drive: free, max_speed: 0.8, stop_share: 0.3, damage: locked, share: 0.09}
    weak: {terrain: flat, drive: free, max_speed: 0.8, stop_share: 0.3, damage: weak, share: 0.04}
    dead-ahead: {terrain: flat, drive: forward, max_speed: 0.8, stop_share: 0.15, damage: dead, share: 0.14}
    locked-ahead: {terrain: flat, drive: forward, max_speed: 0.8, stop_share: 0.15, damage: locked, share: 0.04}
    no-calf-ahead: {terrain: flat, drive: forward, max_speed: 0.8, stop_share: 0.15, damage: no_calf, share: 0.04}
    no-leg-ahead: {terrain: flat, drive: forward, max_speed: 0.8, stop_share: 0.15, damage: no_leg, share: 0.04}
    no-calf-ramps: {terrain: ramps, drive: forward, max_speed: 0.8, stop_share: 0.15, max_level: 0.4, damage: no_calf, share: 0.05}
    no-leg-ramps: {terrain: ramps, drive: forward, max_speed: 0.8, stop_share: 0.15, max_level: 0.4, damage: no_leg, share: 0.05}
    no-calf-sills: {terrain: obstacles, drive: forward, max_speed: 0.8, stop_share: 0.15, max_level: 0.1, damage: no_calf, share: 0.06}
    no-leg-sills: {terrain: obstacles, drive: forward, max_speed: 0.8, stop_share: 0.15, max_level: 0.1, damage: no_leg, share: 0.06}
    whole-sills: {terrain: obstacles, drive: forward, max_speed: 0.8, stop_share: 0.15, max_level: 0.1, share: 0.02}
stages:
  - {name: hobble, method: ppo, actor: blind, transitions: 9_000_000, ease_in: 4_000_000, epochs: 3, discount: 0.98, trace_decay: 0.9,
     balance_tasks: true, score_every: 100_000_000}  # the scores are on stairs
  # More robots get the trials' contact model, which is slower.
  - name: steady
    start_from: hobble
    transitions: 2_000_000
    robots: 768
    learning_rate: 3e-4
    entropy: 0.0005
    world: {randomise: {elliptic_cone_share: 0.3}}
    export: limp
    about: It walks on three legs, or with one motor dead, locked or weak.
