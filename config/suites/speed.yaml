format: 1
about: Running on level ground, slowing down for what the map shows, and stopping on the way down stairs.
seeds: 20
cases:
  - scenes: [flat]
    commands: [{type: track, vx: -1}, {type: track, vx: 2}]
    require: {limits: {speed_share: {min: 0.95, max: 1.05}}}
  - scenes: [flat]
    commands: [{type: track, vx: 2.5}]
    past_abilities: true # from this speed it could not stop within what the lidar sees
    require: {limits: {speed_share: {min: 0.9, max: 1.05}}}
  - scenes:
      - stairs_down
      - name: run up to stairs down
        segments: [&run-up {type: flat, length_m: 6}, {type: stairs, steps: 8, rise_m: -0.15, tread_m: 0.25}, &end {type: flat, length_m: 1}]
      - name: run up to stairs up
        segments: [*run-up, {type: stairs, steps: 8, rise_m: 0.15, tread_m: 0.25}, *end]
    commands: [2]
  - scenes: [stairs_down]
    commands: [{type: cross, vx: 0.5, stops: [{at_m: 2.3, for_s: 4}]}]
    require: {limits: {stopping_distance_m: {max: 0.25}}}
