format: 1
about: A CNN and a GRU on the L1 map and proprioception. Made by `go2 train`.
period_s: 0.02
action_delay_s: 0.01
joints:
- name: FR_hip_joint
  default_rad: -0.05
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: FR_thigh_joint
  default_rad: 0.8
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: FR_calf_joint
  default_rad: -1.5
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 35.0
  action_clip: [-8.0, 8.0]
- name: FL_hip_joint
  default_rad: 0.05
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: FL_thigh_joint
  default_rad: 0.8
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: FL_calf_joint
  default_rad: -1.5
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 35.0
  action_clip: [-8.0, 8.0]
- name: RR_hip_joint
  default_rad: -0.05
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: RR_thigh_joint
  default_rad: 0.9
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: RR_calf_joint
  default_rad: -1.5
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 35.0
  action_clip: [-8.0, 8.0]
- name: RL_hip_joint
  default_rad: 0.05
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: RL_thigh_joint
  default_rad: 0.9
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 23.7
  action_clip: [-8.0, 8.0]
- name: RL_calf_joint
  default_rad: -1.5
  kp: 30.0
  kd: 0.8
  action_scale: 0.3
  torque_limit_nm: 35.0
  action_clip: [-8.0, 8.0]
commands:
  vx: [-1.0, 2.5]
  vy: [-0.6, 0.6]
  wz: [-1.2, 1.2]
  swing_height_m: [0.06, 0.15]
  default_swing_height_m: 0.08
  uneven_speed: 1.2
abilities: {step_m: 0.23, drop_m: 0.3, gap_m: 0.2}
postures: {height_m: [-0.1, 0.0], roll_rad: [-0.25, 0.25], pitch_rad: [-0.25, 0.25]}
shares_load: true
inputs:
- name: proprio
  terms:
  - term: base_ang_vel
    scale: [0.5]
  - term: projected_gravity
    scale: [2.0]
  - term: velocity_command
    scale: [2.0]
    still_below: 0.03
    trim: {rate_per_s: 2.0, margin: 0.1, share: 0.4}
  - term: joint_pos
    scale: [2.0]
  - term: joint_vel
    scale: [0.1]
  - term: last_action
    scale: [0.5]
  - {term: gait_phase, period_s: 0.5, still_below: 0.03, wake_speed: 0.3, quickening_s_per_m: 0.27}
  - term: swing_height
    scale: [10.0]
- name: map
  terms:
  - term: map
    layout:
      cells_x: 32
      cells_y: 20
      cell_m: 0.05
      centre_m: [0.2, 0.0]
      channels:
      - layer: mean
        scale: 5.0
        offset: 1.5
        clip: [-3.0, 3.0]
      - layer: top
        scale: 5.0
        offset: 1.5
        clip: [-3.0, 3.0]
      - {layer: unknown}
      - layer: upper_bound
        scale: 5.0
        offset: 1.5
        clip: [-3.0, 3.0]
      - layer: age
        scale: 0.4
        clip: [0.0, 1.0]
action_output: action
memory:
- {input: memory_in, output: memory_out}
fallback: blind
