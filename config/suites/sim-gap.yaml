format: 1
about: >-
  One physics factor changed at a time, ranked by its effect.
  For Unitree's own model, run it again with --only nominal --robot go2.xml.
seeds: 3
rank_faults: true
require: {pass_rate: 0}
cases:
  - scenes: [stairs_up, stairs_down]
    faults: &factors
      - {name: nominal}
      - {name: no foot torsion, sim: {foot_torsion_m: 0.00001}}
      - {name: no foot rolling, sim: {foot_rolling_m: 0.00001}}
      - {name: time step 1 ms, sim: {time_step_s: 0.001}}
      - {name: time step 5 ms, sim: {time_step_s: 0.005}}
      - {name: pyramidal cone, sim: {contact_cone: pyramidal}}
      - {name: no joint friction, sim: {joint_friction_nm: 0}}
      - {name: joint friction 0.6, sim: {joint_friction_nm: 0.6}}
      - {name: 10 ms more delay, sim: {command_delay_s: 0.01}}
      - {name: training model, sim: {training_model: true}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.5}, {type: track, vy: 0.4}, {type: track, wz: 0.8}]
    faults: *factors
