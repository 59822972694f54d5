# The recipe behind the shipped policies. Keys are described in docs/training.md.
format: 1
seed: 1
world:
  tasks:
    - {terrain: stairs, drive: forward, share: 0.34}
    - {terrain: stairs, drive: backward, share: 0.15, max_level: 0.8}
    - {terrain: stairs, drive: sideways, share: 0.04, max_level: 0.65}
    - {terrain: stairs, drive: free, share: 0.06, max_level: 0.65}
    - {terrain: obstacles, drive: forward, share: 0.08}
    - {terrain: obstacles, drive: backward, share: 0.02, max_level: 0.8}
    - {terrain: ramps, drive: forward, share: 0.03}
    - {terrain: ramps, drive: backward, share: 0.02}
    - {terrain: ramps, drive: free, share: 0.02}
    - {terrain: rough, drive: forward, share: 0.06}
    - {terrain: flat, drive: free, share: 0.08}
    - {terrain: flat, drive: free, share: 0.10, max_push_m_s: 3.6}
stages:
  - {name: teacher, method: ppo, actor: teacher, transitions: 24_000_000}
