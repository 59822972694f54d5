format: 1
about: >-
  Robots from the ideal one to the stiffest that has been measured. The estimator and the speed must hold on each.
seeds: 2
require: {limits: {estimator_error: {max: 0.08}, speed_share: {min: 0.9, max: 1.1}, lifted_share: {max: 0}}}
cases:
  - scenes: [flat]
    commands: [{type: track, vx: 0.3}, {type: track, vx: 0.5}]
    faults: &robots
      - {name: ideal, sim: {motors: ideal}}
      - {name: ideal with 5 kg, sim: {motors: ideal, payload_kg: 5}}
      - {name: light knees, sim: {joints: {calf: {armature: 0.03, dry_friction: 0.57}}}}
      - {name: measured}
      - {name: measured with 5 kg, sim: {payload_kg: 5}}
      - {name: heavy knees, sim: {joints: &heavy {calf: {armature: 0.07, dry_friction: 1.1}}}}
      - {name: heavy knees with 5 kg, sim: {joints: *heavy, payload_kg: 5}}
      - name: heavy knees and all joints stiff
        sim: {joints: {<<: *heavy, hip: &stiff {armature: 0.03, dry_friction: 1.1}, thigh: *stiff}}
  - scenes: [stairs_down]
    commands: [0.3, 0.5]
    faults: *robots
  - scenes: [stairs_up]
    faults: *robots
  - scenes: [flat]
    commands: [{type: track, vx: 1}]
    faults:
      - {name: capped and ideal, sim: {motors: ideal}, controller: &cap {max_speed: 0.3}}
      - {name: capped and measured, controller: *cap}
      - {name: capped with heavy knees, sim: {joints: *heavy}, controller: *cap}
    require: {limits: {mean_speed: {max: 0.34}}}
