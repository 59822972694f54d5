format: 1
about: Three slots that just take a foot, and that the lidar can hardly see, crossed slowly. No leg may stay in one.
seeds: 20
past_abilities: true
cases:
  - scenes:
      - name: slots of 5 cm
        segments:
          - {type: flat, length_m: 1}
          - &slot {type: trench, length_m: 0.05, depth_m: 1}
          - {type: flat, length_m: 0.83}
          - *slot
          - {type: flat, length_m: 0.91}
          - *slot
          - {type: flat, length_m: 0.8}
    commands: [0.3]
