format: 2
policy:
  kp: 35
  kd: 1.0
  action_scale: 0.25
  gait: {pattern: trot, period_s: 0.46}
  layers: {blind: [128, 64], critic: [128, 64]}
  observations: [leg_lengths]
world:
  rewards: {power: -0.002}
  tasks:
    cables: {terrain: cables.yaml, drive: forward, max_speed: 0.8}
    level: {terrain: flat, drive: free, max_speed: 0.8}
stages:
  - {name: walk, method: ppo, actor: blind, transitions: 600_000, ease_in: 600_000, robots: 128, minibatches: 4, export: mine,
     score_every: 10_000_000}
