# Goes on from `stairs`, on the range of real Go2s.
format: 2
extends: shipped:stairs
stages:
  - name: carry
    start_from: feel
    transitions: 8_820_000
    action_std: 0.23
    score_every: 2_000_000
    world:
      fleet: true
      follow_failures: 0.2
      randomise: {payload_kg: [0, 5.5], payload_at_m: [[-0.15, 0.15], [-0.04, 0.04], [0.08, 0.14]]}
      rewards: {heat: -0.3, mean_velocity: 4, mean_yaw_rate: 2, action_change: -0.09, over_a_hole: -3}
      tasks:
        stairs: {share: 0.08}
        high-stairs: {share: 0.26, min_level: 0.8, max_level: 1.08}
        stairs-back: {share: 0.2}
        stairs-side: {share: 0.08}
        slots: {terrain: slots, drive: forward, share: 0.05, min_level: 0.7, max_speed: 0.6, stop_share: 0.1}
        level: {share: 0.06}
        slow: {terrain: flat, drive: free, share: 0.04, min_level: 1, max_speed: 0.3, max_push_m_s: 0.1}
  # Only the trials' contact model resists a turning foot, so more robots get that one.
  - name: heed
    start_from: carry
    transitions: 9_500_000
    export: fleet-blind
    world:
      randomise: {elliptic_cone_share: 0.45}
      rewards: {haste: -4.5, mean_yaw_rate: 2.6}
      tasks: {high-stairs: {share: 0.28}, slots: {min_level: 0.3}, slow: {share: 0.06}}
