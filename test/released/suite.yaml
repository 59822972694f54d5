format: 1
policies: [bundle]
seeds: 1
require: {pass_rate: 1, no_falls: true}
cases:
  - scenes: [scene.yaml]
    commands: [0.4]
    faults:
      - {name: nominal}
      - {name: no map, lidar: {lost_after_m: 0}}
