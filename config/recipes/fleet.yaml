# The shipped `student` and `blind`. It goes on from `stairs`, on the range of real Go2s.
format: 2
extends: shipped:stairs
stages:
  # Only the trials' contact model resists a turning foot, so more robots get that one.
  - name: carry
    start_from: feel
    transitions: 15_000_000
    action_std: 0.23
    score_every: 4_000_000
    world:
      fleet: true
      follow_failures: 0.2
      randomise: &loads {payload_kg: [0, 5.5], payload_at_m: [[-0.15, 0.15], [-0.04, 0.04], [0.08, 0.14]], elliptic_cone_share: 0.4}
      rewards: {heat: -0.4, haste: -4.5, mean_velocity: 4, mean_yaw_rate: 2.6, action_change: -0.09, over_a_hole: -3}
      tasks:
        stairs: {share: 0.08}
        high-stairs: {share: 0.28, min_level: 0.8, max_level: 1.08}
        stairs-back: {share: 0.2}
        stairs-side: {share: 0.08}
        slots: &slots {terrain: slots, drive: forward, share: 0.05, min_level: 0.3, max_speed: 0.6, stop_share: 0.1}
        level: {share: 0.06}
        slow: &slow {terrain: flat, drive: free, share: 0.06, min_level: 1, max_speed: 0.3, max_push_m_s: 0.1}
  - {name: halt, start_from: carry, transitions: 4_000_000, action_std: 0.19, world: {
      rewards: {creep: -20, action_jerk: -0.02},
      tasks: {descents: {share: 0.22, stop_share: 0.9}, high-stairs: {share: 0.2}, stairs-side: {share: 0.12}, ramps: {share: 0.04}}}}
  - {name: keep-pace, start_from: halt, transitions: 6_000_000, action_std: 0.16, export: fleet-blind, world: {
      rewards: {haste: -1.5, mean_velocity: 6, mean_yaw_rate: 5, creep: -35, rocking: -0.05, recovery_tilt: -25, recovery_speed: -1.5},
      tasks: {pushed: {share: 0.12}, pushed-standing: {share: 0.1}, stairs-side: {share: 0.15}, ramps: {share: 0.06}, slow: {share: 0.1}}}}
  - name: bear
    start_from: take-care
    transitions: 8_000_000
    action_std: 0.22
    world:
      fleet: true
      follow_failures: 0.2
      randomise: *loads
      rewards: {heat: -0.3, haste: -3.5, mean_velocity: 3, mean_yaw_rate: 2, action_change: -0.085, kick: -7}
      tasks: &harder
        {high-stairs: {share: 0.16, min_level: 0.9, max_level: 1.25}, high-descents: {share: 0.06}, stairs-side: {share: 0.1},
         gaps: {share: 0.09, min_level: 1, max_level: 1.8}, rough: {share: 0.05}, slots: *slots, slow: *slow}
  - {name: watch, start_from: see, teacher: bear, standing_teacher: halt, push_teacher: halt, transitions: 3_000_000,
     learning_rate: 1e-3, world: {fleet: true, randomise: *loads, tasks: *harder}}
  - {name: brace, start_from: watch, standing_teacher: keep-pace, push_teacher: keep-pace, transitions: 1_300_000,
     learning_rate: 5e-4, export: fleet-student,
     world: {tasks: {pushed: {share: 0.6}, descents: {share: 0.15}, ramps: {share: 0.1, stop_share: 0.7}, obstacles-free: null}}}
