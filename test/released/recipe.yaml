format: 1
seed: 3
world:
  tasks: [{terrain: flat, drive: free, share: 1}]
  randomise: {payload_kg: [0, 2], joint_friction_nm: [0.1, 0.3]}
  rewards: {alive: 1}
stages:
  - {name: checkpoint, method: ppo, actor: blind, transitions: 128, robots: 8, steps: 16, minibatches: 1, export: mine}
