format: 1
about: Quick to run, with a name that is not HTML.
seeds: 2
cases:
  - scenes:
      - name: <b>step</b> & "$HOME"
        segments: [{type: flat, length_m: 0.8}, {type: bar, height_m: 0.1, length_m: 0.7}]
    commands: [0.5]
  - for_each: {speed: [0.3]}
    scenes: [flat]
    commands: [{type: track, vx: -$speed, for_s: 1}]
    faults: [{name: payload $speed, sim: {payload_kg: $speed}}]
