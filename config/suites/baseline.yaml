format: 1
about: The MPC beside the learned policies, on what all three are meant for.
policies: [mpc, student, blind]
seeds: 5
cases:
  - {scenes: [ramp, thresholds, kerb, rough], commands: [0.5]}
  - {scenes: [stairs_up, stairs_down], commands: [0.3], require: {pass_rate: 0.8, no_falls: false}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.5}, {type: track, vx: 1.2}]
    require: &speed {limits: {speed_share: {min: 0.9, max: 1.1}}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.5}]
    faults: [{name: payload 5 kg, sim: {payload_kg: 5}}]
    require: *speed
  - scenes: [flat]
    commands: [{type: push, speed: 1}, {type: push, speed: 1, vx: 0.5}]
