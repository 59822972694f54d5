format: 1
controller: {max_speed: 0.4, max_tilt_deg: 50, fallback: none}
hardware: {max_speed: 0.2, mounting: b}
sim: {payload_kg: 2, motor_strength: {FL: 0.9}, joint_friction_nm: 0.3, command_delay_s: 0.004}
lidar: {latency_s: [0.05, 0.1]}
