format: 1
about: The MPC beside the learned policies, on what all three are meant for.
policies: [mpc, student, blind]
seeds: 5
cases:
  - {scenes: [ramp, thresholds], commands: [0.5]}
  # mpc crosses these head-on, but states less, since it falls on them under other commands.
  - {scenes: [kerb], commands: [0.5], past_abilities: true}
  - {scenes: [rough], commands: [0.5]}
  - {scenes: [stairs_up, stairs_down], commands: [0.3], require: {pass_rate: 0.8, no_falls: false}, past_abilities: true}
  - scenes: [flat]
    commands: [{type: track, vx: 0.5}, {type: track, vx: 1.2}]
    require: &speed {limits: {speed_share: {min: 0.9, max: 1.1}}}
  - scenes: [flat]
    commands: [{type: track, vx: 0.5}]
    faults: [{name: payload 5 kg, sim: {payload_kg: 5}}]
    require: *speed
  - scenes: [flat]
    commands: [{type: push, speed: 1}, {type: push, speed: 1, vx: 0.5}]
