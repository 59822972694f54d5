# Learns to walk on level ground, in about ten minutes on two cores.
format: 2
policy:
  gait: {period_s: 0.5, quickening_s_per_m: 0.27, lift: 0.85}
  layers: {blind: [128, 64], critic: [128, 64]}
world:
  tasks: {level: {terrain: flat, drive: free}}
stages:
  - {name: walk, method: ppo, actor: blind, transitions: 2_000_000, ease_in: 1_000_000, robots: 256, epochs: 3,
     discount: 0.97, trace_decay: 0.9, export: level, score_every: 10_000_000}  # the scores are on stairs
