format: 1
about: The feet's lift on level ground, and their kicks on 5 cm thresholds, at each commanded swing height. At the highest, none may kick.
seeds: 5
cases:
  - for_each: {height: [0.06, 0.08, 0.1, 0.12, 0.15]}
    scenes: [{name: level, segments: [{type: flat, length_m: 3}]}]
    commands: [{type: cross, swing_height_m: $height}]
  - for_each: {height: [0.06, 0.08, 0.1, 0.12]}
    scenes: [thresholds]
    commands: [{type: cross, swing_height_m: $height}]
  - scenes: [thresholds]
    commands: [{type: cross, swing_height_m: 0.15}]
    require: {limits: {kicks: {max: 0}}}
