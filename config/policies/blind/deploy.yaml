format: 1
about: Proprioception alone, with 5 steps of history. Made by `go2 train`.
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
  vx: [-1.0, 1.2]
  vy: [-0.6, 0.6]
  wz: [-1.2, 1.2]
  swing_height_m: [0.06, 0.15]
  default_swing_height_m: 0.08
abilities: {step_m: 0.23, drop_m: 0.23, gap_m: 0.0}
postures: {height_m: [-0.1, 0.0], roll_rad: [-0.25, 0.25], pitch_rad: [-0.25, 0.25]}
shares_load: true
inputs:
- name: history
  terms:
  - term: base_ang_vel
    scale: [0.5]
    history: 5
  - term: projected_gravity
    scale: [2.0]
    history: 5
  - term: velocity_command
    scale: [2.12, 2.0, 2.0] # trained with 2, at which it makes about 94 % of a forward command
    history: 5
    still_below: 0.03
    trim: {rate_per_s: 2.0, margin: 0.1, share: 0.4}
  - term: joint_pos
    scale: [2.0]
    history: 5
  - term: joint_vel
    scale: [0.1]
    history: 5
  - term: last_action
    scale: [0.5]
    history: 5
  - {term: gait_phase, history: 5, period_s: 0.5, still_below: 0.03, wake_speed: 0.3, quickening_s_per_m: 0.27}
  - term: swing_height
    scale: [10.0]
    history: 5
  history_grouping: frame
action_output: action
