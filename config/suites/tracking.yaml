format: 1
about: Achieved against commanded velocity on level ground, stopping distance, and drift at zero.
seeds: 2
cases:
  - for_each: {v: [0.3, 0.5, 1.0, -0.5]}
    scenes: [flat]
    commands: [{type: track, vx: $v}]
    require: &speed {limits: {speed_share: {min: 0.95, max: 1.05}}}
  - for_each: {heading: [90, 180, -135]}
    scenes: [flat]
    commands: [{type: track, vx: 0.5, heading_deg: $heading}]
    require: *speed
  - for_each: {v: [0.2, 0.4, -0.4]}
    scenes: [flat]
    commands: [{type: track, vy: $v}]
    require: *speed
  - for_each: {w: [0.3, 0.8, -0.8]}
    scenes: [flat]
    commands: [{type: track, wz: $w}]
    require: {limits: {yaw_rate_share: {min: 0.95, max: 1.05}}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.5, wz: 0.5}, {type: track, vx: 0.5, vy: 0.3, wz: -0.5}]
    require: {limits: {speed_share: {min: 0.95, max: 1.05}, yaw_rate_share: {min: 0.95, max: 1.05}}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.1}, {type: track, vy: 0.1}]
    require: {limits: {speed_share: {min: 0.8, max: 1.2}}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.05}]
    require: {limits: {speed_share: {min: 0.5, max: 1.5}}}
  - scenes: [flat]
    commands: [{type: hold, for_s: 10}]
    require: {limits: {drift_m: {max: 0.02}, holding_footsteps: {max: 0}}}
