format: 1
about: Stops of 4 s low and high on both flights, and the restarts.
seeds: 10
cases:
  - scenes: [stairs_up, stairs_down]
    commands: [{type: cross, vx: 0.5, stops: [{at_m: 1.9, for_s: 4}, {at_m: 2.7, for_s: 4}]}]
