format: 1
about: Stairs as they are built, up and down.
seeds: 3
require: {no_falls: true}
cases:
  - for_each: {rise: [0.09, -0.09]}
    scenes:
      - name: rise $rise tread 0.42
        segments: [&before {type: flat, length_m: 1.5}, {type: stairs, rise_m: $rise, tread_m: 0.42}, &after {type: flat, length_m: 1}]
  - for_each: {rise: [0.13, -0.13]}
    scenes:
      - name: rise $rise tread 0.35
        segments: [*before, {type: stairs, rise_m: $rise, tread_m: 0.35}, *after]
  - for_each: {rise: [0.2, -0.2]}
    scenes:
      - name: rise $rise tread 0.25
        segments: [*before, {type: stairs, rise_m: $rise, tread_m: 0.25}, *after]
  - for_each: {rise: [0.17, -0.17]}
    scenes:
      - name: rise $rise long
        segments: [*before, {type: stairs, steps: 20, rise_m: $rise, tread_m: 0.28}, *after]
      - name: rise $rise narrow
        width_m: 0.8
        segments: [*before, {type: stairs, rise_m: $rise, tread_m: 0.28}, *after]
      - name: rise $rise nosings
        segments: [*before, {type: stairs, rise_m: $rise, tread_m: 0.28, nosing_m: 0.03}, *after]
      - name: rise $rise open risers
        segments: [*before, {type: stairs, rise_m: $rise, tread_m: 0.28, nosing_m: 0.02, open_risers: true}, *after]
      - name: rise $rise uneven
        segments: [*before, {type: stairs, rise_m: $rise, tread_m: 0.28, uneven_m: 0.02}, *after]
      - name: rise $rise turning landings
        width_m: 1.2
        segments: [*before, &flight {type: stairs, steps: 6, rise_m: $rise, tread_m: 0.28}, {type: turn, angle_deg: 90},
                   *flight, {type: turn, angle_deg: -90}, *flight, *after]
  - for_each: {rise: [0.15, -0.15], angle: [15, 30]}
    scenes:
      - name: rise $rise at $angle degrees
        width_m: 10
        approach_deg: $angle
        segments: [*before, {type: stairs, rise_m: $rise, tread_m: 0.28}, *after]
  - scenes: [stairs_up, stairs_down]
    commands: [{type: cross, vx: 0.4, sideways: true}]
