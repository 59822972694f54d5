format: 1
about: 120 pushes on level ground. Each seed pushes from another side.
seeds: 10
cases:
  - for_each: {speed: [0.5, 1, 1.5, 2, 2.5, 3]}
    scenes: [flat]
    commands: [{type: push, speed: $speed}, {type: push, speed: $speed, vx: 0.5}]
