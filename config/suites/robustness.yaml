format: 1
about: A robot that is not quite the one that the policy knows. No run may fall.
seeds: 3
require: {no_falls: true, pass_rate: 0}
cases:
  - scenes: [stairs_up, stairs_down, rough]
    faults:
      - {name: friction 0.4, sim: {foot_friction: 0.4}}
      - {name: friction 1.2, sim: {foot_friction: 1.2}}
      - {name: payload 5 kg, sim: {payload_kg: 5}}
      - {name: motors at 80 %, sim: {motor_strength: 0.8}}
      - {name: one leg at 70 %, sim: {motor_strength: {RL: 0.7}}}
      - {name: commands 20 ms late, sim: {command_delay_s: 0.02}}
      - {name: state 20 ms late, sim: {state_delay_s: 0.02}}
      - {name: 30 % packet loss, sim: {packet_loss: 0.3}}
      - {name: 5 times the noise, sim: {sensor_noise: 5}}
