format: 1
about: A map that is late, partial, wrong or gone. No run may fall, and with no map every course must be crossed.
seeds: 3
walks_blind: true
past_abilities: true # or a wrong map would stop the robot, which then could not fall
require: {no_falls: true, pass_rate: 0}
cases:
  - scenes: [stairs_up, stairs_down, kerb]
    faults:
      - {name: 0.3 s late, lidar: {latency_s: [0.3, 0.3]}}
      - {name: right half invalid, lidar: {right_half_invalid: true}}
      - {name: outages of 1-3 s, lidar: {outage_s: [1, 3], outage_every_s: 3}}
      - {name: frozen, lidar: {frozen_after_m: 0.8}}
      - {name: 10 cm high, lidar: {height_offset_m: 0.1}}
      - {name: 10 cm low, lidar: {height_offset_m: -0.1}}
      - {name: heavy drift, lidar: {drift_per_m: 0.15}}
      - {name: lost midway, lidar: {lost_after_m: 1.6}}
  - scenes: [stairs_up, stairs_down, kerb, ramp, rough, thresholds]
    faults: [{name: no map, lidar: {lost_after_m: 0}}]
    require: {pass_rate: 1}
