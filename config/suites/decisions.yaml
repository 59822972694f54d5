format: 1
about: >-
  Drawn sequences of commands, requests, map faults and motor faults, as on a real robot. No fall may come of the
  controller's own decisions. Add an imported policy with --policy.
policies: [student, mpc]
like_hardware: true
seeds: 42
require: {no_falls: true, limits: {body_contact_share: {max: 1}}}
cases:
  - commands: [{type: wander}]
    scenes:
      - name: stairs up to a landing
        width_m: 2
        segments:
          - &approach {type: flat, length_m: 0.9}
          - {type: stairs, steps: 5, rise_m: 0.17, tread_m: 0.28}
          - &landing {type: flat, length_m: 1.2}
          - &ledge {type: trench, length_m: 3, depth_m: 0.8}
      - name: stairs down to a landing
        width_m: 2
        segments: [*approach, &down {type: stairs, steps: 5, rise_m: -0.15, tread_m: 0.28}, *landing, *down, *landing]
      - name: a ledge
        width_m: 2
        segments: [*landing, *ledge]
      - name: a narrow gap and a wide one
        segments: [*approach, {type: trench, length_m: 0.15}, *landing, {type: trench, length_m: 0.45}, *landing]
      - name: a kerb and a wall
        segments: [*approach, {type: bar, height_m: 0.12, length_m: 1.2}, *landing, {type: bar, height_m: 0.6, length_m: 1}]
      - name: a ramp and a high step
        width_m: 2
        segments: [*approach, {type: ramp, angle_deg: 12, length_m: 1.5}, *landing, {type: stairs, steps: 1, rise_m: -0.4, tread_m: 2}]
  - commands: [{type: wander}]
    scenes:
      - name: open stairs up
        width_m: 2
        segments: [*approach, {type: stairs, steps: 8, rise_m: 0.17, tread_m: 0.28, open_risers: true}, *landing]
      - name: a long flight down
        width_m: 3
        segments: [*approach, {type: stairs, steps: 12, rise_m: -0.17, tread_m: 0.28}, *landing]
    faults: [{name: limps on, controller: {on_motor_fault: limp}}]
