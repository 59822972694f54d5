format: 1
about: Holding still for 10 s on slopes, across steps and on a moving deck.
seeds: 3
require: {limits: {drift_m: {max: 0.1}}}
cases:
  - for_each: {angle: [10, 20, -20]}
    scenes:
      - name: slope $angle degrees
        segments: [{type: flat, length_m: 1}, {type: ramp, angle_deg: $angle, length_m: 3}]
    commands: [{type: hold, at_m: 2}, {type: hold, at_m: 2, sideways: true}]
  - scenes: [stairs_up, stairs_down]
    commands: [{type: hold, at_m: 1.5}, {type: hold, at_m: 2.3}]
  # The hold lasts whole periods, so that the deck ends where it began.
  - for_each: {period: [5, 2.5]}
    scenes:
      - name: deck every $period s
        deck: {sway_m: 0.2, roll_deg: 6, period_s: $period}
        segments: [{type: flat, length_m: 1}]
    commands: [{type: hold, for_s: 10}]
