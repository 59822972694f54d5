format: 1
about: Any G1 controller on tracking, pushes and a gentle ramp.
policies: [g1-mpc]
seeds: 5
cases:
  - scenes: [flat]
    commands: [{type: track, vx: 0.3}, {type: track, vx: 0.5}, {type: track, vx: -0.3}, {type: track, vy: 0.2}]
    require: {limits: {speed_share: {min: 0.75, max: 1.25}}}
  - scenes: [flat]
    commands: [{type: track, wz: 0.2}, {type: track, vx: 0.3, wz: 0.2}]
    require: {limits: {yaw_rate_share: {min: 0.75, max: 1.25}}}
  - scenes: [flat]
    commands: [{type: cross, vx: 0.3, stops: [{at_m: 1}, {at_m: 2}]}]
  - scenes: [flat]
    commands: [{type: push, speed: 0.3}, {type: push, speed: 0.3, vx: 0.3}]
  - scenes:
      - name: gentle_ramp
        segments:
          - {type: flat, length_m: 1}
          - {type: ramp, angle_deg: 6, length_m: 1.5}
          - {type: flat, length_m: 0.7}
          - {type: ramp, angle_deg: -6, length_m: 1.5}
          - {type: flat, length_m: 0.5}
    commands: [0.3]
