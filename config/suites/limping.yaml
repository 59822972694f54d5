format: 1
about: The nine bodies turn, stop, stand for 30 s, and cross a ramp of 10 degrees and thresholds of 3 cm.
policies: [limp]
seeds: 10
cases:
  - scenes: [flat]
    commands: [{type: track, vx: 0.3, wz: 0.6}, {type: track, wz: -0.6}]
    require: {limits: {yaw_rate_share: {min: 0.8, max: 1.2}, time_to_rest_s: {max: 2.5}}}
    faults: &bodies
      - {name: whole}
      - {name: FR no_calf, sim: {damage: {FR: no_calf}}}
      - {name: FL no_calf, sim: {damage: {FL: no_calf}}}
      - {name: RR no_calf, sim: {damage: {RR: no_calf}}}
      - {name: RL no_calf, sim: {damage: {RL: no_calf}}}
      - {name: FR no_leg, sim: {damage: {FR: no_leg}}}
      - {name: FL no_leg, sim: {damage: {FL: no_leg}}}
      - {name: RR no_leg, sim: {damage: {RR: no_leg}}}
      - {name: RL no_leg, sim: {damage: {RL: no_leg}}}
  - scenes: [flat]
    commands: [{type: hold, for_s: 30}]
    require: {limits: {drift_m: {max: 0.2}}}
    faults: *bodies
  - scenes:
      - name: ramp 10 degrees
        segments:
          - {type: flat, length_m: 1}
          - {type: ramp, angle_deg: 10, length_m: 2}
          - {type: flat, length_m: 0.8}
          - {type: ramp, angle_deg: -10, length_m: 2}
          - {type: flat, length_m: 0.5}
      - name: thresholds 3 cm
        segments:
          - &floor {type: flat, length_m: 1}
          - &sill {type: bar, height_m: 0.03, length_m: 0.1}
          - *floor
          - *sill
          - *floor
          - *sill
          - *floor
    commands: [0.5]
    require: {pass_rate: 0.9}
    faults: *bodies
