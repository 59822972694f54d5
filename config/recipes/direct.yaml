# The shipped `direct`: the student's network by PPO alone, on ideal motors. It is the control for distillation.
format: 2
world:
  motors: ideal
  follow_failures: 0
  rewards: {alive: 0.3, mean_velocity: 0.8, progress: 0.75, clearance_excess: -1, stance: -2, joint_speed: 0,
            body_contact: -0.5, kick: -0.7, torque: -1.5e-4, joint_limit: -2, overspeed: -0.02, impact: -0.001}
  tasks:
    stairs: {terrain: stairs, drive: forward, share: 0.34}
    stairs-back: {terrain: stairs, drive: backward, share: 0.15, max_level: 0.8}
    stairs-side: {terrain: stairs, drive: sideways, share: 0.04, max_level: 0.65}
    stairs-free: {terrain: stairs, drive: free, share: 0.06, max_level: 0.65}
    obstacles: {terrain: obstacles, drive: forward, share: 0.08}
    obstacles-back: {terrain: obstacles, drive: backward, share: 0.02, max_level: 0.8}
    ramps: {terrain: ramps, drive: forward, share: 0.03}
    ramps-back: {terrain: ramps, drive: backward, share: 0.02}
    ramps-free: {terrain: ramps, drive: free, share: 0.02}
    rough: {terrain: rough, drive: forward, share: 0.06}
    level: {terrain: flat, drive: free, share: 0.08}
    pushed: {terrain: flat, drive: free, share: 0.1, max_push_m_s: 3.6}
stages:
  - {name: direct, method: ppo, actor: student, transitions: 6_000_000, robots: 256, epochs: 3, minibatches: 4, export: direct,
     about: "The student's network trained by PPO alone, as the control for distillation. Not fit for a robot."}
