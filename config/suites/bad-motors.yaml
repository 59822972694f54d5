format: 1
about: limp walks 4 m with one motor dead, locked or at 30 % of its torque, and is not told which.
policies: [limp]
seeds: 3
require: {limits: {speed_share: {min: 0.7}, body_contact_share: {max: 0.2}}}
cases:
  - for_each:
      joint:
        [FR_hip_joint, FR_thigh_joint, FR_calf_joint, FL_hip_joint, FL_thigh_joint, FL_calf_joint,
         RR_hip_joint, RR_thigh_joint, RR_calf_joint, RL_hip_joint, RL_thigh_joint, RL_calf_joint]
    scenes: [{name: flat, goal_m: [4, 0]}]
    commands: [0.5]
    faults:
      - {name: $joint dead, sim: {damage: {$joint: dead}}}
      - {name: $joint locked lying, sim: {damage: {$joint: locked}}}
      - {name: $joint locked walking, sim: {damage: {$joint: {fault: locked, at_s: 5}}}}
      - {name: $joint weak, sim: {damage: {$joint: 0.3}}}
