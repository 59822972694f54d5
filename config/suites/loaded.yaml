format: 1
about: The 13 main conditions, with 5 kg at the front of the back, or at its rear and to one side.
seeds: 3
cases:
  - scenes: [stairs_up, stairs_down, kerb, ramp, rough, thresholds]
    commands: [0.5]
    faults: &loads
      - {name: 5 kg in front, sim: {payload: {mass_kg: 5, position_m: [0.15, 0, 0.12]}}}
      - {name: 5 kg behind, sim: {payload: {mass_kg: 5, position_m: [-0.12, 0.03, 0.12]}}}
  - {scenes: [stairs_up, stairs_down, kerb, ramp], commands: [-0.5], walks_blind: true, faults: *loads}
  - {scenes: [stairs_up, stairs_down, rough], commands: [1.0], faults: *loads}
