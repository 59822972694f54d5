format: 1
about: The 13 main conditions.
seeds: 5
cases:
  - {scenes: [stairs_up, stairs_down, kerb, ramp, rough, thresholds], commands: [0.5]}
  - {scenes: [stairs_up, stairs_down, kerb, ramp], commands: [-0.5], walks_blind: true} # the lidar hardly sees behind
  - {scenes: [stairs_up, stairs_down, rough], commands: [1.0]}
