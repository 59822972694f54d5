# go2 suite examples/planner/suite.yaml --plugin examples/planner/shortest_way.py
about: The twelve trips between four places in the office, with no map of it.
seeds: 12
require: {no_falls: true}
cases:
  - scenes: [office]
    commands:
      - type: navigate
        planner: {type: shortest_way, speed: 0.6}
        places_m: [[0.5, -0.5], [1, 4.5], [8, -0.8], [4.8, 5]]
