format: 1
about: >-
  MuJoCo beside PhysX, and one physics factor changed at a time, ranked by its effect.
  For Unitree's own model, run it again with --only nominal --robot go2.xml.
seeds: 3
rank_faults: true
physx_optional: true
require: {pass_rate: 0}
cases:
  - scenes: [stairs_up, stairs_down]
    faults: &factors
      - {name: nominal}
      - {name: physx, sim: {engine: physx}}
      # What only one of the engines has.
      - {name: no foot torsion, sim: {foot_torsion_m: 0.00001}}
      - {name: no foot rolling, sim: {foot_rolling_m: 0.00001}}
      - {name: hard contacts, sim: {contact_time_s: 0.004}}
      - {name: hard point feet, sim: {contact_time_s: 0.004, foot_torsion_m: 0.00001, foot_rolling_m: 0.00001}}
      - {name: pyramidal cone, sim: {contact_cone: pyramidal}}
      - {name: physx with tgs, sim: {engine: physx, physx_solver: tgs}}
      # What each does in its own way.
      - {name: time step 1 ms, sim: {time_step_s: 0.001}}
      - {name: physx at 1 ms, sim: {engine: physx, time_step_s: 0.001}}
      - {name: no joint friction, sim: {joint_friction_nm: 0}}
      - {name: physx without joint friction, sim: {engine: physx, joint_friction_nm: 0}}
      # A real accelerometer is read too seldom for the blow of a rigid contact.
      - {name: ideal sensors, sim: {sensor_noise: 0}}
      - {name: physx with ideal sensors, sim: {engine: physx, sensor_noise: 0}}
      # For scale.
      - {name: time step 5 ms, sim: {time_step_s: 0.005}}
      - {name: joint friction 0.6, sim: {joint_friction_nm: 0.6}}
      - {name: 10 ms more delay, sim: {command_delay_s: 0.01}}
      - {name: training model, sim: {training_model: true}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.5}, {type: track, vy: 0.4}, {type: track, wz: 0.8}]
    faults: *factors
