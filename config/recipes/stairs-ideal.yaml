# The recipe behind `direct`, on ideal motors. For a new policy, start from stairs.yaml. It is in the first format, where no stage takes from another.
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
  # Lenient rewards first, so that it dares to climb.
  - name: teacher
    method: ppo
    actor: teacher
    transitions: 9_000_000
    world: &lenient
      rewards: {alive: 0.3, mean_velocity: 0.8, progress: 0.75, clearance_excess: -1, stance: -2, joint_speed: 0,
                body_contact: -0.5, kick: -0.7, torque: -1.5e-4, joint_limit: -2, overspeed: -0.02, impact: -0.001}
  # Then a gait fit for a real robot: low steps where the ground allows, and feet under the hips.
  - {name: teacher-gait, method: ppo, actor: teacher, start_from: teacher, transitions: 7_000_000,
     learning_rate: 3e-4, entropy: 0.002, world: &faithful {randomise: {elliptic_cone_share: 0.2}}}
  - {name: student, method: distil, actor: student, teacher: teacher-gait, transitions: 2_000_000,
     robots: 128, steps: 16, epochs: 2, minibatches: 4, learning_rate: 2e-3, world: *faithful}
  - {name: blind-imitation, method: distil, actor: blind, teacher: teacher-gait, transitions: 1_000_000,
     robots: 128, steps: 16, epochs: 2, minibatches: 4, learning_rate: 2e-3}
  # The teacher sees each step coming, so feeling for one has to be learned by trial.
  - {name: blind, method: ppo, actor: blind, start_from: blind-imitation, teacher: teacher-gait, transitions: 3_000_000,
     epochs: 3, learning_rate: 2e-4, entropy: 0.001, action_std: 0.25, world: *faithful}
  # Keep the shins off the edges of the steps: on stairs as they are built, free to walk tall, and with less noise.
  - name: teacher-careful
    method: ppo
    actor: teacher
    start_from: teacher-gait
    transitions: 4_595_712
    epochs: 3
    learning_rate: 3e-4
    entropy: 0.001
    action_std: 0.3
    world:
      randomise: {elliptic_cone_share: 0.2}
      rewards: {alive: 1.5, body_contact: -2, body_near: -1.5, kick: -1.5, height: -3, crouch: -15, stance: -2, pitch: -0.1}
      tasks:
        - {terrain: stairs, drive: forward, share: 0.34, max_level: 0.68}
        - {terrain: stairs, drive: forward, share: 0.08}
        - {terrain: stairs, drive: backward, share: 0.22, max_level: 0.62}
        - {terrain: stairs, drive: sideways, share: 0.03, max_level: 0.6}
        - {terrain: stairs, drive: free, share: 0.04, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.06}
        - {terrain: obstacles, drive: backward, share: 0.02, max_level: 0.8}
        - {terrain: ramps, drive: forward, share: 0.02}
        - {terrain: ramps, drive: backward, share: 0.01}
        - {terrain: ramps, drive: free, share: 0.01}
        - {terrain: rough, drive: forward, share: 0.04}
        - {terrain: flat, drive: free, share: 0.06}
        - {terrain: flat, drive: free, share: 0.07, max_push_m_s: 3.6}
  # Facing downhill, the knees point at the steps. Only upright shins clear them.
  - name: teacher-tall
    method: ppo
    actor: teacher
    start_from: teacher-careful
    transitions: 6_000_000
    epochs: 3
    learning_rate: 3e-4
    entropy: 0.001
    world: &tall
      randomise: {elliptic_cone_share: 0.2}
      rewards: {alive: 3, body_contact: -3, body_near: -1.5, shin_lean: -2.5, kick: -1.5, height: -2, crouch: -15, stance: -1.5,
                pitch: -0.05, mean_velocity: 1.3}
      tasks:
        - {terrain: stairs, drive: forward, share: 0.30, max_level: 0.66}
        - {terrain: stairs, drive: forward, share: 0.07}
        - {terrain: stairs, drive: backward, share: 0.28, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.03, max_level: 0.6}
        - {terrain: stairs, drive: free, share: 0.03, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.06}
        - {terrain: obstacles, drive: backward, share: 0.02, max_level: 0.8}
        - {terrain: ramps, drive: forward, share: 0.02}
        - {terrain: ramps, drive: backward, share: 0.01}
        - {terrain: ramps, drive: free, share: 0.01}
        - {terrain: rough, drive: forward, share: 0.04}
        - {terrain: flat, drive: free, share: 0.06}
        - {terrain: flat, drive: free, share: 0.07, max_push_m_s: 3.6}
  - {name: student-tall, method: distil, actor: student, start_from: student, teacher: teacher-tall,
     transitions: 1_300_000, robots: 128, steps: 16, epochs: 2, minibatches: 4, learning_rate: 1e-3, world: *tall}
  # The L1 sees little behind the robot, so it is the blind policy that must back up a flight without its knees.
  - name: blind-clear
    method: ppo
    actor: blind
    start_from: blind
    teacher: teacher-tall
    imitation: 0.1
    action_std: 0.25
    transitions: 5_000_000
    epochs: 3
    learning_rate: 3e-4
    entropy: 0.001
    world:
      randomise: {elliptic_cone_share: 0.2}
      rewards: {alive: 6, body_contact: -6, body_near: -2.5, shin_lean: -3, kick: -3, height: -1.5, crouch: -15, stance: -1.5,
                pitch: -0.05, mean_velocity: 1.8, progress: 0.9, mean_yaw_rate: 0.8}
      tasks: &backing
        - {terrain: stairs, drive: forward, share: 0.20, max_level: 0.66}
        - {terrain: stairs, drive: forward, share: 0.07}
        - {terrain: stairs, drive: backward, share: 0.38, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.03, max_level: 0.6}
        - {terrain: stairs, drive: free, share: 0.03, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.06}
        - {terrain: obstacles, drive: backward, share: 0.02, max_level: 0.8}
        - {terrain: ramps, drive: forward, share: 0.02}
        - {terrain: ramps, drive: backward, share: 0.01}
        - {terrain: ramps, drive: free, share: 0.01}
        - {terrain: rough, drive: forward, share: 0.04}
        - {terrain: flat, drive: free, share: 0.06}
        - {terrain: flat, drive: free, share: 0.07, max_push_m_s: 3.6}
  # That made it hang back, so speed counts for more again.
  - name: blind-brisk
    method: ppo
    actor: blind
    start_from: blind-clear
    transitions: 4_000_000
    epochs: 3
    learning_rate: 2e-4
    entropy: 0.0005
    action_std: 0.2
    world:
      randomise: {elliptic_cone_share: 0.2}
      rewards: {alive: 6, body_contact: -7, body_near: -2.5, shin_lean: -3, kick: -2, height: -1.5, crouch: -15, stance: -1.5,
                pitch: -0.05, mean_velocity: 3.2, progress: 2.2, mean_yaw_rate: 1.2}
      tasks: *backing
  # Hard pushes, stairs from the side, stops, and feet that keep clear of the risers. The falls' noise drowns the finer
  # rewards unless the horizon is short and each task is weighed by itself, and a hard push needs bolder trials.
  - name: teacher-sure
    <<: &steady {method: ppo, epochs: 3, learning_rate: 3e-4, entropy: 0.001, discount: 0.975, trace_decay: 0.88,
                 balance_tasks: true, recovery_noise: 2.2}
    actor: teacher
    start_from: teacher-tall
    transitions: 14_000_000
    action_std: 0.3
    world: &sure
      wake_speed: 0.3
      recovery_s: 0.9
      randomise: {elliptic_cone_share: 0.25}
      rewards: &sure-rewards
        {alive: 7, body_contact: -7, body_near: -2.5, foot_near: -2, shin_lean: -3.5, kick: -2, drag: -0.4, height: -1, crouch: -15,
         stance: -1, pitch: -0.05, mean_velocity: 1.6, progress: 2, mean_yaw_rate: 0.8, clearance_shortfall: -10,
         clearance_excess: -3, action_change: -0.02, roll: -0.3, hip_angle: -0.15, joint_limit: -2.5}
      tasks:
        - {terrain: stairs, drive: forward, share: 0.15, max_level: 0.72, stop_share: 0.45}
        - {terrain: stairs, drive: forward, share: 0.06}
        - {terrain: stairs, drive: backward, share: 0.08, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.29, min_level: 0.35, max_level: 0.58, max_push_m_s: 0.2, stop_share: 0.1}
        - {terrain: stairs, drive: free, share: 0.02, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.09}
        - {terrain: obstacles, drive: backward, share: 0.01, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.02}
        - {terrain: rough, drive: forward, share: 0.02}
        - {terrain: flat, drive: free, share: 0.02}
        - &pushed {terrain: flat, drive: free, share: 0.24, min_level: 1, min_push_m_s: 1.5, max_push_m_s: 3.4, push_every_s: 1.5,
                   stop_share: 0.6}
  # With the controller's trim to keep the speed up, the shins can count for more.
  - name: blind-sure
    <<: *steady
    actor: blind
    start_from: blind-brisk
    transitions: 10_000_000
    action_std: 0.25
    world:
      <<: *sure
      rewards: {<<: *sure-rewards, alive: 9, body_contact: -12, body_near: -4, shin_lean: -7, foot_near: -0.7, mean_velocity: 2.5}
      tasks:
        - {terrain: stairs, drive: forward, share: 0.18, max_level: 0.64, stop_share: 0.35}
        - {terrain: stairs, drive: forward, share: 0.03}
        - {terrain: stairs, drive: backward, share: 0.36, min_level: 0.45, max_level: 0.54}
        - {terrain: stairs, drive: sideways, share: 0.08, min_level: 0.3, max_level: 0.56, max_push_m_s: 0.2}
        - {terrain: stairs, drive: free, share: 0.02, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.04}
        - {terrain: obstacles, drive: backward, share: 0.03, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.02}
        - {terrain: rough, drive: forward, share: 0.02}
        - {terrain: flat, drive: free, share: 0.02}
        - {<<: *pushed, share: 0.2}
  - name: student-sure
    method: distil
    actor: student
    start_from: student-tall
    teacher: teacher-sure
    transitions: 3_000_000
    robots: 128
    steps: 16
    epochs: 1
    minibatches: 8
    mirror: true
    learning_rate: 1.3e-3
    world:
      <<: *sure
      randomise: {elliptic_cone_share: 0.25, no_map_share: 0.04}
      tasks:
        - {terrain: stairs, drive: forward, share: 0.22, max_level: 0.72, stop_share: 0.45}
        - {terrain: stairs, drive: forward, share: 0.12}
        - {terrain: stairs, drive: backward, share: 0.07, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.19, min_level: 0.4, max_level: 0.58, max_push_m_s: 0.2, stop_share: 0.1}
        - {terrain: stairs, drive: free, share: 0.03, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.11}
        - {terrain: obstacles, drive: backward, share: 0.01, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.03}
        - {terrain: rough, drive: forward, share: 0.02}
        - {terrain: flat, drive: free, share: 0.02}
        - {<<: *pushed, share: 0.18}
  # Those policies rear up on high steps and when they restart on a flight, until the tilt guard trips.
  - name: teacher-level
    <<: *steady
    actor: teacher
    start_from: teacher-sure
    transitions: 8_000_000
    discount: 0.98
    action_std: 0.25
    world: &level
      <<: *sure
      randomise: {elliptic_cone_share: 0.25, no_map_share: 0.04}
      rewards: {<<: *sure-rewards, alive: 8, steep: -28, pitch: -0.4, body_contact: -9, body_near: -3, mean_velocity: 2.2}
      tasks:
        - {terrain: stairs, drive: forward, share: 0.22, min_level: 0.4, max_level: 0.72, stop_share: 0.5}
        - {terrain: stairs, drive: forward, share: 0.20, min_level: 0.78, max_push_m_s: 0.4, stop_share: 0.1}
        - {terrain: stairs, drive: backward, share: 0.09, min_level: 0.3, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.16, min_level: 0.4, max_level: 0.58, max_push_m_s: 0.2, stop_share: 0.1}
        - {terrain: stairs, drive: free, share: 0.02, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.08}
        - {terrain: obstacles, drive: backward, share: 0.01, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.02}
        - {terrain: rough, drive: forward, share: 0.02}
        - {terrain: flat, drive: free, share: 0.02}
        - {<<: *pushed, share: 0.16}
  - name: blind-level
    <<: *steady
    actor: blind
    start_from: blind-sure
    export: blind
    transitions: 7_000_000
    discount: 0.98
    action_std: 0.22
    world: &level-blind
      <<: *sure
      rewards: {<<: *sure-rewards, alive: 10, steep: -45, pitch: -0.6, body_contact: -12, body_near: -4, shin_lean: -7, foot_near: -0.7,
                mean_velocity: 2.5}
      tasks:
        - {terrain: stairs, drive: forward, share: 0.15, min_level: 0.4, max_level: 0.64, stop_share: 0.45}
        - {terrain: stairs, drive: forward, share: 0.22, min_level: 0.66, max_level: 0.88, max_push_m_s: 0.3, stop_share: 0.1}
        - {terrain: stairs, drive: backward, share: 0.27, min_level: 0.45, max_level: 0.54}
        - {terrain: stairs, drive: sideways, share: 0.08, min_level: 0.3, max_level: 0.56, max_push_m_s: 0.2}
        - {terrain: stairs, drive: free, share: 0.02, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.03}
        - {terrain: obstacles, drive: backward, share: 0.02, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.02}
        - {terrain: rough, drive: forward, share: 0.02}
        - {terrain: flat, drive: free, share: 0.02}
        - {<<: *pushed, share: 0.15}
  - {name: student-level, method: distil, actor: student, start_from: student-sure, teacher: teacher-level,
     transitions: 2_500_000, robots: 128, steps: 16, epochs: 1, minibatches: 8, mirror: true, learning_rate: 9e-4, world: *level}
  # Long stops, above all on the way down, with feet that do not push apart: such feet creep.
  - name: teacher-still
    <<: *steady
    actor: teacher
    start_from: teacher-level
    transitions: 10_000_000
    robots: 768
    target_kl: 0.015
    discount: 0.98
    action_std: 0.22
    world: &still
      <<: *sure
      episode_s: 11
      randomise: {elliptic_cone_share: 0.25, no_map_share: 0.04}
      rewards: &still-rewards
        {<<: *sure-rewards, alive: 13, steep: -45, pitch: -0.5, body_contact: -11, body_near: -4, shin_lean: -6, kick: -6,
         foot_near: -1.5, mean_velocity: 2.6, splay: -0.01}
      tasks:
        - {terrain: descents, drive: forward, share: 0.16, min_level: 0.45, max_level: 0.64, stop_share: 0.7, stop_s: [1.5, 5]}
        - {terrain: descents, drive: forward, share: 0.11, min_level: 0.9, max_push_m_s: 0.3, stop_share: 0.05}
        - {terrain: stairs, drive: forward, share: 0.12, min_level: 0.4, max_level: 0.72, stop_share: 0.45}
        - {terrain: stairs, drive: forward, share: 0.12, min_level: 0.78, max_level: 0.94, max_push_m_s: 0.4, stop_share: 0.1}
        - {terrain: stairs, drive: backward, share: 0.06, min_level: 0.3, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.12, min_level: 0.4, max_level: 0.58, max_push_m_s: 0.2, stop_share: 0.1}
        - {terrain: stairs, drive: free, share: 0.02, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.07, stop_share: 0.1}
        - {terrain: obstacles, drive: backward, share: 0.01, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.02, stop_s: [1, 8]}
        - {terrain: rough, drive: forward, share: 0.02}
        - {terrain: flat, drive: free, share: 0.02, stop_share: 0.4, stop_s: [1, 10]}
        - {<<: *pushed, share: 0.15, min_push_m_s: 2, stop_share: 0.9, stop_s: [3, 8]}
  # A map's height drifts against the feet, so the student must take the ground's level from them.
  - name: student-wary
    <<: &taught {method: distil, actor: student, robots: 128, steps: 16, epochs: 1, minibatches: 8, mirror: true}
    start_from: student-level
    teacher: teacher-level
    transitions: 2_000_000
    learning_rate: 1.1e-3
    world: &wary
      <<: *still
      randomise: {elliptic_cone_share: 0.25, no_map_share: 0.04, map_offset_m: 0.14}
  # Only for the student to learn from: how to stand, and how to take a hard push while standing.
  - name: blind-braced
    <<: *steady
    actor: blind
    start_from: blind-level
    transitions: 10_000_000
    robots: 768
    target_kl: 0.015
    discount: 0.98
    action_std: 0.2
    world:
      <<: *sure
      episode_s: 12
      randomise: {elliptic_cone_share: 0.5}
      rewards: {<<: *sure-rewards, alive: 13, steep: -45, pitch: -0.6, body_contact: -12, body_near: -4, shin_lean: -7, foot_near: -0.7,
                mean_velocity: 2.5, stance: -3}
      tasks:
        - {terrain: descents, drive: forward, share: 0.10, min_level: 0.45, max_level: 0.7, stop_share: 0.8, stop_s: [1.5, 5]}
        - {terrain: stairs, drive: forward, share: 0.10, min_level: 0.4, max_level: 0.8, stop_share: 0.8, stop_s: [1.5, 5]}
        - {terrain: stairs, drive: backward, share: 0.03, min_level: 0.4, max_level: 0.56, stop_share: 0.6}
        - {terrain: stairs, drive: sideways, share: 0.03, min_level: 0.3, max_level: 0.56, max_push_m_s: 0.2, stop_share: 0.6}
        - {terrain: ramps, drive: free, share: 0.04, stop_share: 0.8, stop_s: [2, 9]}
        - {terrain: rough, drive: forward, share: 0.02, stop_share: 0.8}
        - {terrain: flat, drive: free, share: 0.04, stop_share: 1, stop_s: [4, 10]}
        - {<<: *pushed, share: 0.64, min_push_m_s: 2.2, max_push_m_s: 3.5, stop_share: 1, stop_s: [8, 12]}
  # `teacher-still` walks best, but it leans until it topples when it stands for long.
  - {<<: *taught, name: student-still, start_from: student-wary, teacher: teacher-still, standing_teacher: blind-level,
     transitions: 3_000_000, learning_rate: 1.1e-3, world: *wary}
  # A burst of little but pushes teaches it to step in time, at a cost to its standing on stairs.
  - name: student-braced
    <<: *taught
    start_from: student-still
    teacher: teacher-still
    standing_teacher: blind-braced
    push_teacher: blind-braced
    transitions: 1_600_000
    learning_rate: 1.2e-3
    world:
      <<: *wary
      tasks:
        - {terrain: stairs, drive: forward, share: 0.22, min_level: 0.4, stop_share: 0.5, stop_s: [1, 5]}
        - {terrain: stairs, drive: backward, share: 0.03, min_level: 0.3, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.06, min_level: 0.4, max_level: 0.58, max_push_m_s: 0.2}
        - {terrain: obstacles, drive: forward, share: 0.04}
        - {<<: *pushed, share: 0.45, min_push_m_s: 2.2, stop_share: 1, stop_s: [8, 12]}
        - {<<: *pushed, share: 0.2, min_push_m_s: 2.2, stop_share: 0}
  # The teacher's care cost it its top speed.
  - name: teacher-swift
    <<: *steady
    actor: teacher
    start_from: teacher-still
    transitions: 6_500_000
    robots: 768
    target_kl: 0.015
    discount: 0.98
    action_std: 0.2
    world:
      <<: *still
      rewards: {<<: *still-rewards, alive: 11, progress: 5.5, splay: 0, stance: -1.5}
      tasks:
        - {terrain: descents, drive: forward, share: 0.06, min_level: 0.45, max_level: 0.64, stop_share: 0.45}
        - {terrain: descents, drive: forward, share: 0.09, min_level: 0.9, max_push_m_s: 0.3, stop_share: 0.05}
        - {terrain: stairs, drive: forward, share: 0.22, min_level: 0.4, max_level: 0.72, stop_share: 0.15}
        - {terrain: stairs, drive: forward, share: 0.11, min_level: 0.78, max_level: 0.94, max_push_m_s: 0.4, stop_share: 0.1}
        - {terrain: stairs, drive: backward, share: 0.06, min_level: 0.3, max_level: 0.56, stop_share: 0.1}
        - {terrain: stairs, drive: sideways, share: 0.12, min_level: 0.4, max_level: 0.58, max_push_m_s: 0.2, stop_share: 0.1}
        - {terrain: stairs, drive: free, share: 0.02, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.09, stop_share: 0.05}
        - {terrain: obstacles, drive: backward, share: 0.01, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.02}
        - {terrain: rough, drive: forward, share: 0.03, stop_share: 0.05}
        - {terrain: flat, drive: forward, share: 0.03, stop_share: 0.05}
        - {<<: *pushed, share: 0.14, min_push_m_s: 2, stop_share: 0.1}
  # Each teacher where it is best: one walks, one stands, and one takes pushes.
  - name: student-swift
    <<: *taught
    export: student
    start_from: student-braced
    teacher: teacher-swift
    standing_teacher: blind-level
    push_teacher: blind-braced
    transitions: 2_400_000
    learning_rate: 8e-4
    world:
      <<: *wary
      tasks:
        - {terrain: descents, drive: forward, share: 0.09, min_level: 0.45, max_level: 0.64, stop_share: 0.7, stop_s: [1, 4]}
        - {terrain: descents, drive: forward, share: 0.07, min_level: 0.9, max_push_m_s: 0.3, stop_share: 0.05}
        - {terrain: stairs, drive: forward, share: 0.22, min_level: 0.4, max_level: 0.72, stop_share: 0.6, stop_s: [1, 4]}
        - {terrain: stairs, drive: forward, share: 0.09, min_level: 0.78, max_level: 0.94, max_push_m_s: 0.4, stop_share: 0.1}
        - {terrain: stairs, drive: backward, share: 0.06, min_level: 0.3, max_level: 0.56}
        - {terrain: stairs, drive: sideways, share: 0.13, min_level: 0.4, max_level: 0.58, max_push_m_s: 0.2, stop_share: 0.1}
        - {terrain: stairs, drive: free, share: 0.02, max_level: 0.6}
        - {terrain: obstacles, drive: forward, share: 0.08, stop_share: 0.1}
        - {terrain: obstacles, drive: backward, share: 0.01, max_level: 0.8}
        - {terrain: ramps, drive: free, share: 0.02, stop_s: [1, 8]}
        - {terrain: rough, drive: forward, share: 0.02}
        - {terrain: flat, drive: free, share: 0.03, stop_share: 0.4, stop_s: [1, 10]}
        - {<<: *pushed, share: 0.16, min_push_m_s: 2, stop_share: 0.9, stop_s: [3, 8]}

  # The control for distillation: the student's network by PPO alone, and by distillation, in one world and in equal CPU time.
  - {name: direct, method: ppo, actor: student, transitions: 6_000_000, robots: 256, epochs: 3, minibatches: 4,
     world: *lenient, export: direct,
     about: "The student's network trained by PPO alone, as the control for distillation. Not fit for a robot."}
  - {name: distilled, method: distil, actor: student, teacher: teacher, transitions: 800_000, robots: 128, steps: 16, epochs: 2,
     minibatches: 4, learning_rate: 2e-3, world: *lenient, export: distilled}
