// The parts of a scene that move: people and doors on their tracks, and whatever the physics moves.
#pragma once

#include <mujoco/mujoco.h>

#include <vector>

#include "sim/messages/bodies.hpp"
#include "sim/robot_shape.hpp"

namespace go2 {

/// A track goes straight from each of these to the next.
struct TrackPoint {
  double time_s = 0;
  Vec3 position;
  double yaw_rad = 0;
};

class Movers {
 public:
  /// A mocap body's track is the model's numeric `track/BODY`: whether it repeats, whether it waits for the robot, and
  /// then five numbers for each point. `sim/movers.py` writes those.
  Movers(const mjModel* model, mjData* data, int base_body);

  void step(const RobotShape& robot);
  /// Puts each at the start of its track, where it stays unless they are `running`.
  void rewind(bool running);
  /// In place of its track, it goes straight there and stays. False if the body has no track.
  bool send(int body, const TrackPoint& goal);

  const std::vector<int>& bodies() const { return bodies_; }
  Bodies poses() const;
  /// Where another simulation has them, for rays alone. It holds until the next `mj_kinematics`.
  void show(const Bodies& poses);

 private:
  struct Track {
    int body = 0;
    bool repeats = false, polite = false, waiting = false;
    std::vector<TrackPoint> points;
    double time_s = 0;

    TrackPoint at(double at_s) const;
  };

  void place(const Track& track);
  bool nears(const Track& track, const RobotShape& robot) const;

  const mjModel* model_;
  mjData* data_;
  std::vector<int> bodies_;
  std::vector<Track> tracks_;
  bool running_ = true;
  uint64_t steps_ = 0;
};

}  // namespace go2
