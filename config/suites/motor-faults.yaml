format: 1
about: One motor fails in mid-walk. If it dies, the controller must name it within 0.3 s and hand over to limp.
seeds: 5
require: {pass_rate: 0.8, limits: {false_detections: {max: 0}, body_contact_share: {max: 0.2}}}
cases:
  - for_each:
      joint: &joints
        [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
         RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint]
    scenes: &lane [{name: flat, goal_m: [4, 0]}]
    commands: [0.5]
    faults:
      - name: $joint dies
        controller: &limp {on_motor_fault: limp}
        sim: {damage: {$joint: {fault: dead, at_s: 5}}}
      - name: $joint dies with its flag
        controller: *limp
        sim: {damage: {$joint: {fault: dead, at_s: 5.15, flagged: true}}}
    require: {limits: {unnoticed_fault_s: {max: 0.3}}}
