format: 1
about: The continuous 34.5 m route.
seeds: 20
cases:
  - {scenes: [route], commands: [0.5]}
