# Goes on from the shipped `student` and `blind`, on the range of real Go2s. Copy checkpoints/stairs to runs/fleet first.
format: 2
extends: shipped:stairs
stages:
  - name: fleet-teacher
    start_from: take-care
    transitions: 20_000_000
    action_std: 0.22
    world: {fleet: true, follow_failures: 0.5, randomise: {payload_kg: [0, 5]}}
  - name: fleet-blind
    start_from: feel
    transitions: 20_000_000
    action_std: 0.22
    world: {fleet: true, follow_failures: 0.5, randomise: {payload_kg: [0, 5]}}
    export: fleet-blind
  - name: fleet-student
    start_from: see
    teacher: fleet-teacher
    standing_teacher: fleet-blind
    push_teacher: fleet-blind
    transitions: 5_000_000
    learning_rate: 1e-3
    world: {fleet: true, follow_failures: 0.5, randomise: {payload_kg: [0, 5]}}
    export: fleet-student
