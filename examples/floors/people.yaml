# Five people for the scene `storeys`. Append this to its file, as docs/nav2.md does.
# They use the same doors as the robot. Each waits if it is in the way, and none steps aside.
people:
  - {name: ann, speed: 1.0, at_end: loop, path_m: [[0.5, 1], [4, 1], [4, 5], [0.5, 5]]}
  - {name: ben, speed: 0.8, path_m: [[7.8, 3], [3.6, 3], [3.6, 6.3]]}
  - {name: cleo, speed: 1.2, floor_m: 3.06, at_end: loop, path_m: [[3, 0.8], [0, 0.8], [0, 5], [3, 5]]}
  - {name: dev, speed: 0.7, floor_m: 3.06, path_m: [[7.8, 5.5], [4.5, 4.5], [4.5, 2.7]]}
  - {name: eva, speed: 1.0, floor_m: 6.12, path_m: [[-1.3, 0.3], [3.2, 0.3], [3.2, 3.5], [7.8, 3.5]]}
