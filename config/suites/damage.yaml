format: 1
about: Nine bodies, of which eight have lost a calf or a leg. Each walks 5.6 m in 12 s, on nothing but feet and stumps.
policies: [limp]
seeds: 32
require:
  limits: {duration_s: {max: 12}, off_lane_m: {max: 1}, body_contact_share: {max: 0}, least_foot_lift_m: {min: 0.05}}
cases:
  - &lane
    scenes: [{name: flat, goal_m: [5.6, 0]}]
    commands: [0.55]
  - <<: *lane
    for_each: {loss: [no_calf, no_leg]}
    faults:
      - {name: FR $loss, sim: {damage: {FR: $loss}}}
      - {name: FL $loss, sim: {damage: {FL: $loss}}}
      - {name: RR $loss, sim: {damage: {RR: $loss}}}
      - {name: RL $loss, sim: {damage: {RL: $loss}}}
