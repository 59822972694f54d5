format: 1
about: Two trenches across the path, each 50 cm deep. Only a policy that sees them can be expected to cross.
seeds: 20
require: {pass_rate: 0.95}
cases:
  - for_each: {width: [0.1, 0.15, 0.2]}
    scenes:
      - name: trenches of $width m
        segments:
          - {type: flat, length_m: 1.5}
          - {type: trench, length_m: $width}
          - {type: flat, length_m: 1.3}
          - {type: trench, length_m: $width}
          - {type: flat, length_m: 1}
    commands: [0.5]
