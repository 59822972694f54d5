# The shipped `student` and `blind`: stairs, trenches and running, on the measured motors. docs/recipe-keys.md has every key.
format: 2
policy:
  vx: [-1.0, 2.5]
  uneven_speed: 1.2
  # The knee's rotor is heavy, so a slow walk takes long strides, and leaves the quick ones to a run.
  gait: {period_s: 0.5, quickening_s_per_m: 0.27, lift: 0.85}
world:
  follow_failures: 0  # the shipped policies were trained on fixed shares
  wake_speed: 0.3
  recovery_s: 0.9
  randomise: {joint_scale: [0.2, 1.7], stiff_share: 0.15, spin_friction_share: 0.85, elliptic_cone_share: 0.15,
              map_offset_m: 0.14, no_map_share: 0.04}
  rewards:
    {alive: 2.5, velocity: 0.7, mean_velocity: 1.1, progress: 1.6, yaw_rate: 0.5, mean_yaw_rate: 0.6,
     gait: 0.5, clearance_shortfall: -5, clearance_excess: -4, drag: -0.12, stance: -0.8, hip_angle: -0.2, slip: -0.04,
     body_contact: -3, body_near: -1, shin_lean: -1.8, kick: -2, foot_near: -0.5, over_a_hole: -1,
     steep: -15, roll: -1, pitch: -0.05, height: -1, crouch: -8, vertical_speed: -0.25, rocking: -0.015,
     torque: -5e-4, action_change: -0.035, action_jerk: -0.008, joint_speed: 0, overspeed: -0.1, joint_limit: -1.5, impact: -0.001,
     recovery_tilt: -4, recovery_speed: -0.3}
  tasks:
    stairs: {terrain: stairs, drive: forward, share: 0.19, max_level: 0.72, stop_share: 0.35}
    high-stairs: {terrain: stairs, drive: forward, share: 0.12}
    descents: {terrain: descents, drive: forward, share: 0.04, max_level: 0.72, stop_share: 0.6, stop_s: [1, 6]}
    stairs-back: {terrain: stairs, drive: backward, share: 0.12, max_level: 0.6}
    stairs-side: {terrain: stairs, drive: sideways, share: 0.08, max_level: 0.58, max_push_m_s: 0.2, stop_share: 0.1}
    stairs-free: {terrain: stairs, drive: free, share: 0.02, max_level: 0.6, max_speed: 0.8}
    obstacles: {terrain: obstacles, drive: forward, share: 0.06}
    obstacles-back: {terrain: obstacles, drive: backward, share: 0.01, max_level: 0.8}
    ramps: {terrain: ramps, drive: free, share: 0.03, stop_s: [1, 6]}
    rough: {terrain: rough, drive: forward, share: 0.04}
    gaps: {terrain: gaps, drive: forward, share: 0.08, stop_share: 0.1, max_push_m_s: 0.2}
    run: {terrain: flat, drive: forward, share: 0.04, max_speed: 2.5, stop_share: 0.15}
    level: {terrain: flat, drive: free, share: 0.07, max_speed: 2.5}
    pushed: {terrain: flat, drive: free, share: 0.1, min_push_m_s: 1.2, max_push_m_s: 3.4, push_every_s: 2, stop_share: 0.5}
stages:
  # The falls' noise drowns the finer rewards unless the horizon is short and each task is weighed by itself.
  - {name: climb, method: ppo, actor: teacher, transitions: 14_000_000, ease_in: 12_000_000,
     epochs: 3, discount: 0.98, trace_decay: 0.9, balance_tasks: true, recovery_noise: 1.5}
  # More robots get the trials' contact model, which is slower, and less noise lets the feet be placed finely.
  - {name: refine, start_from: climb, transitions: 15_800_000, robots: 768, learning_rate: 3e-4, entropy: 0.001, recovery_noise: 2.2,
     world: {randomise: {elliptic_cone_share: 0.35}}}
  # Now that it dares, a fall or a shin on a step costs far more, and it practises only what is still hard.
  - name: take-care
    start_from: refine
    transitions: 30_500_000
    optimiser: soap
    learning_rate: 5e-4
    entropy: 0.002
    action_std: 0.25
    world:
      randomise: {elliptic_cone_share: 0.25}
      rewards:
        {alive: 11, velocity: 1.2, mean_velocity: 2.4, progress: 3.6, yaw_rate: 0.8, mean_yaw_rate: 1.1,
         gait: 0.7, clearance_shortfall: -9, clearance_excess: -7, drag: -0.25, stance: -1.2, slip: -0.06,
         body_contact: -10, body_near: -3, shin_lean: -5, kick: -5, foot_near: -1.3, over_a_hole: -3,
         steep: -40, roll: -0.4, pitch: -0.3, crouch: -15, vertical_speed: -0.4, rocking: -0.025,
         torque: -1e-3, action_change: -0.06, action_jerk: -0.012, overspeed: -0.15, joint_limit: -2.5,
         recovery_tilt: -10, recovery_speed: -0.6}
      tasks:
        stairs: {share: 0.15, min_level: 0.4, max_level: 0.74}
        high-stairs: {share: 0.11, min_level: 0.75, max_speed: 0.9, max_push_m_s: 0.4, stop_share: 0.1}
        descents: {share: 0.06, min_level: 0.45, max_level: 0.74, stop_share: 0.5, stop_s: [1, 4]}
        high-descents: {terrain: descents, drive: forward, share: 0.09, min_level: 0.85, max_speed: 0.9, max_push_m_s: 0.3, stop_share: 0.05}
        stairs-back: {share: 0.1, min_level: 0.4, max_level: 0.56, stop_share: 0.1}
        stairs-side: {share: 0.16, min_level: 0.4}
        obstacles: {share: 0.05, stop_share: 0.1}
        ramps: {share: 0.02}
        rough: {share: 0.03, stop_share: 0.05}
        gaps: {share: 0.06, min_level: 0.7, max_speed: 0.9, stop_share: 0.05}
        run: {share: 0.03, stop_share: 0.1}
        level: {share: 0.04}
        pushed: {share: 0.07, min_level: 0.8, min_push_m_s: 1.5, push_every_s: 1.5, stop_share: 0.6}
  # It learns from `refine`, so that `feel` and `take-care` can be trained side by side.
  - name: copy-blind
    like: take-care
    method: distil
    actor: blind
    teacher: refine
    transitions: 800_000
    optimiser: soap
    robots: 128
    steps: 16
    epochs: 2
    minibatches: 4
    learning_rate: 2e-3
    world:
      rewards: {alive: 12, body_contact: -11, shin_lean: -6, kick: -2, foot_near: -0.6, over_a_hole: 0, clearance_excess: -4,
                mean_velocity: 2.6}
      tasks:
        stairs: {share: 0.17, min_level: 0.35, max_level: 0.66, stop_share: 0.4, stop_s: [1, 4]}
        high-stairs: {share: 0.12, min_level: 0.55, max_level: 0.88, max_push_m_s: 0.3}
        descents: {share: 0.08, min_level: 0.4, stop_share: 0.7, stop_s: [1, 5]}
        stairs-back: {share: 0.21, min_level: 0.35, stop_share: 0.15}
        stairs-side: {share: 0.07, min_level: 0.3, max_level: 0.56, stop_share: null}
        obstacles: {share: 0.04, stop_share: null}
        obstacles-back: {share: 0.02}
        ramps: {stop_s: [1, 8]}
        rough: {share: 0.02, stop_share: null}
        run: {share: 0.01, stop_share: null}
        level: {stop_s: [1, 8], max_speed: null}
        pushed: {share: 0.08, stop_share: 0.2}
        pushed-standing: {terrain: flat, drive: free, share: 0.1, min_level: 0.8, min_push_m_s: 2, max_push_m_s: 3.4, push_every_s: 1.5, stop_share: 1, stop_s: [6, 9]}
        high-descents: null
        gaps: null
  # The teacher sees each step coming, so feeling for one has to be learned by trial.
  - {name: feel, start_from: copy-blind, method: ppo, transitions: 33_400_000, export: blind,
     optimiser: soap, robots: 768, epochs: 3, learning_rate: 5e-4, discount: 0.98, trace_decay: 0.9, balance_tasks: true,
     entropy: 0.002, action_std: 0.27, recovery_noise: 2.2,
     # Backward and sideways up stairs are the last to come, and only if a shin on a step costs more than all else earns.
     later: {after: 26_200_000,
      shares: {stairs: 0.1, high-stairs: 0.07, descents: 0.05, stairs-back: 0.37, stairs-side: 0.19, stairs-free: 0.01,
               obstacles: 0.02, obstacles-back: 0.01, ramps: 0.01, level: 0.03, pushed: 0.05, pushed-standing: 0.06},
      rewards: {alive: 30, body_contact: -33, body_near: -8, shin_lean: -8, kick: -3, crouch: -20, mean_velocity: 3.4, progress: 4.5}}}
  # The teacher stands and takes a push by its true velocity, which the student lacks.
  - name: see
    like: take-care
    method: distil
    actor: student
    teacher: take-care
    standing_teacher: feel
    push_teacher: feel
    mirror: true
    transitions: 8_300_000
    optimiser: soap
    robots: 128
    steps: 16
    epochs: 1
    minibatches: 8
    learning_rate: 2e-3
    world:
      tasks:
        stairs: {share: 0.18, min_level: 0.35, stop_share: 0.45, stop_s: [1, 5]}
        high-stairs: {share: 0.09}
        descents: {share: 0.07, min_level: 0.4, stop_share: 0.6}
        high-descents: {share: 0.06}
        stairs-back: {share: 0.08, min_level: 0.35}
        stairs-side: {share: 0.1, min_level: 0.35}
        obstacles: {share: 0.06}
        obstacles-free: {terrain: obstacles, drive: free, share: 0.02, max_level: 0.7, max_speed: 0.8}
        ramps: {stop_s: [1, 8]}
        gaps: {share: 0.07, min_level: 0.6}
        level: {share: 0.05, stop_s: [1, 8]}
        pushed: {share: 0.12, min_push_m_s: 2}
        obstacles-back: null
    later:
      after: 6_300_000
      shares: {stairs: 0.15, high-stairs: 0.08, descents: 0.09, high-descents: 0.05, stairs-back: 0.07, stairs-side: 0.08,
               obstacles: 0.05, obstacles-free: 0.01, ramps: 0.05, rough: 0.04, gaps: 0.06, run: 0.02, level: 0.04, pushed: 0.19}
    export: student
