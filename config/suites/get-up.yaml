format: 1
about: 400 drops in a random pose. The robot must walk again within 8 s.
seeds: 100
require:
  pass_rate: 0.9
  limits: {get_up_s: {max: 8}, speed_share: {min: 0.5}, body_contact_share: {max: 1}}
cases:
  - scenes: [flat]
    commands: &get-up [{type: get_up}]
    require: {pass_rate: 0.98}
  - scenes:
      - {name: rough, width_m: 6}
      - name: slope 10 degrees
        width_m: 8
        segments: [{type: flat, length_m: 0.8}, {type: ramp, angle_deg: 10, length_m: 6}]
    commands: [{type: get_up, at_m: 3}]
  - scenes: [flat]
    commands: *get-up
    faults: [{name: 3 kg, sim: {payload_kg: 3}}]
