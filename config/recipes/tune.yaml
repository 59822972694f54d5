# What `go2 policy tune` runs, with your bundle in place of `blind`. Copy it to tune in a way of your own.
format: 2
world:
  fleet: true
  follow_failures: 0  # it is to keep what it can do, and not to dwell on what it cannot
  randomise: {delay_s: [0, 0.034], friction: [0.5, 1.25], spin_friction_share: 1, spin_friction_scale: [0.7, 1.2],
              elliptic_cone_share: 0.8}
  tasks:
    level: {terrain: flat, drive: free, share: 6, min_level: 0.5, stop_share: 0.15}
    pushed: {terrain: flat, drive: free, share: 1, min_level: 1, max_push_m_s: 1.5, push_every_s: 3}
    stairs: {terrain: stairs, drive: forward, share: 2, min_level: 0.4, max_level: 0.6, stop_share: 0.1}
    stairs-back: {terrain: stairs, drive: backward, share: 1.5, min_level: 0.4, max_level: 0.6, stop_share: 0.1}
    descents: {terrain: descents, drive: forward, share: 0.5, min_level: 0.4, max_level: 0.6, stop_share: 0.1}
    obstacles: {terrain: obstacles, drive: forward, share: 0.5, min_level: 0.3, max_level: 0.7}
    ramps: {terrain: ramps, drive: free, share: 0.3, min_level: 0.3, max_level: 0.7}
    rough: {terrain: rough, drive: forward, share: 0.3, min_level: 0.3}
stages:
  # The bundle teaches itself, so it keeps its gait. As the teacher it is kept up to speed, and spared the delay.
  - name: tune
    method: distil
    from_bundle: shipped:blind
    teacher_bundle: shipped:blind
    keep_pace: true
    transitions: 1_000_000_000
    cpu_minutes: 30
    robots: 128
    epochs: 2
    minibatches: 8
    learning_rate: 3e-4
    action_std: 0.05
    export: tuned
