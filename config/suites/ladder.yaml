format: 1
about: The highest rise passed on 31 cm treads. Up to 23 cm going up and 26 cm going down are required.
seeds: 5
past_abilities: true
cases:
  - ladder: up
    for_each: {rise: [0.08, 0.12, 0.16, 0.18, 0.2, 0.23]}
    scenes: &up
      - name: up $rise m
        segments: [{type: flat, length_m: 1.5}, {type: stairs, steps: 6, rise_m: $rise, tread_m: 0.31}, {type: flat, length_m: 1}]
  - ladder: up
    for_each: {rise: [0.26, 0.3]}
    scenes: *up
    require: {pass_rate: 0}
  - ladder: down
    for_each: {rise: [0.08, 0.12, 0.16, 0.2, 0.23, 0.26]}
    scenes: &down
      - name: down $rise m
        segments: [{type: flat, length_m: 1.5}, {type: stairs, steps: 6, rise_m: -$rise, tread_m: 0.31}, {type: flat, length_m: 1}]
  - ladder: down
    for_each: {rise: [0.3]}
    scenes: *down
    require: {pass_rate: 0}
