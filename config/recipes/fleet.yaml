# The shipped `student` and `blind`. It goes on from `stairs`, on the range of real Go2s.
format: 2
extends: shipped:stairs
stages:
  # The blind policy. Only the trials' contact model resists a turning foot, so more robots get that one.
  - {name: carry, start_from: feel, transitions: 15_000_000, action_std: 0.23, score_every: 4_000_000, world: {fleet: true, follow_failures: 0.2,
      randomise: &loads {payload_kg: [0, 5.5], payload_at_m: [[-0.15, 0.15], [-0.04, 0.04], [0.08, 0.14]], elliptic_cone_share: 0.4},
      rewards: {heat: -0.4, haste: -4.5, mean_velocity: 4, mean_yaw_rate: 2.6, action_change: -0.09, over_a_hole: -3},
      tasks: {stairs: {share: 0.08}, high-stairs: {share: 0.28, min_level: 0.8, max_level: 1.08}, stairs-back: {share: 0.2}, stairs-side: {share: 0.08},
              slots: &slots {terrain: slots, drive: forward, share: 0.05, min_level: 0.3, max_speed: 0.6, stop_share: 0.1}, level: {share: 0.06},
              slow: &slow {terrain: flat, drive: free, share: 0.06, min_level: 1, max_speed: 0.3, max_push_m_s: 0.1}}}}
  - {name: halt, start_from: carry, transitions: 4_000_000, action_std: 0.19, world: {
      rewards: {creep: -20, action_jerk: -0.02},
      tasks: {descents: {share: 0.22, stop_share: 0.9}, high-stairs: {share: 0.2}, stairs-side: {share: 0.12}, ramps: {share: 0.04}}}}
  - {name: keep-pace, start_from: halt, transitions: 6_000_000, action_std: 0.16, world: {
      rewards: {haste: -1.5, mean_velocity: 6, mean_yaw_rate: 5, creep: -35, rocking: -0.05, recovery_tilt: -25, recovery_speed: -1.5},
      tasks: {pushed: {share: 0.12}, pushed-standing: {share: 0.1}, stairs-side: {share: 0.15}, ramps: {share: 0.06}, slow: {share: 0.1}}}}
  # Noise shakes a gripping foot loose, so the pace is learned with little of it, and on freer joints too.
  - {name: stride, start_from: keep-pace, transitions: 3_130_000, action_std: 0.14, export: fleet-blind, world: {
      randomise: &freer {delay_s: [0, 0.018], flex_rad_per_nm: [0, 0.0027], joint_ranges: {calf: {armature: [0.008, 0.043], dry_friction: [0.15, 1]}}},
      rewards: {velocity: 3, mean_velocity: 8, progress: 7, mean_yaw_rate: 6, fidget: -0.04, level_pitch: -20},
      tasks: {stairs: {share: 0.16, stop_share: 0.5}, descents: {share: 0.1}, stairs-side: {share: 0.1}, level: {share: 0.14}, slots: {share: 0.03},
              slopes: &slopes {terrain: ramps, drive: forward, share: 0.12, min_level: 0.7, max_speed: 0.7, stop_share: 0.9, stop_s: [2, 6]}, ramps: {share: 0.02}}}}
  # This one only teaches the student. By itself it drifts as it stands.
  - {name: turn, start_from: stride, transitions: 4_000_000, world: {randomise: {elliptic_cone_share: 0.6}, rewards: {mean_yaw_rate: 8},
      tasks: {turns: &turns {terrain: flat, drive: free, share: 0.2, min_level: 1, max_speed: 0.02, max_push_m_s: 0.1, stop_share: 0.05}}}}
  # The teacher.
  - {name: bear, start_from: take-care, transitions: 8_000_000, action_std: 0.22, world: {fleet: true, follow_failures: 0.2, randomise: *loads,
      rewards: {heat: -0.3, haste: -3.5, mean_velocity: 3, mean_yaw_rate: 2, action_change: -0.085, kick: -7},
      tasks: &harder {high-stairs: {share: 0.16, min_level: 0.9, max_level: 1.25}, high-descents: {share: 0.06}, stairs-side: {share: 0.1},
                      gaps: {share: 0.09, min_level: 1, max_level: 1.8}, rough: {share: 0.05}, slots: *slots, slow: *slow}}}
  - {name: level-off, start_from: bear, transitions: 3_240_000, action_std: 0.17, world: {randomise: *freer,
      rewards: {alive: 16, body_contact: -16, mean_velocity: 4.5, progress: 4.5, mean_yaw_rate: 3.5, haste: -2, creep: -20, level_pitch: -25},
      tasks: {high-descents: {share: 0.12, max_level: 1.2}, descents: {share: 0.08}, stairs-back: {share: 0.14}, run: {share: 0.05}, level: {share: 0.06}}}}
  - {name: swivel, start_from: level-off, transitions: 4_500_000, action_std: 0.15, world: {randomise: {elliptic_cone_share: 0.55},
      rewards: {mean_yaw_rate: 5, level_pitch: -50}, tasks: {turns: *turns}}}
  - {name: nose-down, start_from: swivel, transitions: 2_200_000, world: {rewards: {level_pitch: -250}, tasks: {turns: {share: 0.1}}}}
  # The student.
  - {name: watch, start_from: see, teacher: bear, standing_teacher: halt, push_teacher: halt, transitions: 3_000_000,
     learning_rate: 1e-3, world: {fleet: true, randomise: *loads, tasks: *harder}}
  - {name: brace, start_from: watch, standing_teacher: keep-pace, push_teacher: keep-pace, transitions: 1_300_000, learning_rate: 5e-4,
     world: {tasks: {pushed: {share: 0.6}, descents: {share: 0.15}, ramps: {share: 0.1, stop_share: 0.7}, obstacles-free: null}}}
  - {name: follow, start_from: brace, teacher: swivel, standing_teacher: turn, push_teacher: turn, transitions: 2_000_000, learning_rate: 1e-3,
     world: {randomise: *freer, tasks: {pushed: {share: 0.3}, high-descents: {share: 0.1}, run: {share: 0.05}, turns: *turns, ramps: null, slopes: *slopes}}}
  - {name: poise, start_from: follow, teacher: nose-down, standing_teacher: stride, push_teacher: stride, transitions: 1_300_000, learning_rate: 7e-4,
     export: fleet-student, world: {tasks: {pushed: {share: 0.45}, turns: {share: 0.1}, descents: {share: 0.2}}}}
