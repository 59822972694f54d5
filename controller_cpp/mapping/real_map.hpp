// The core's grid from real sources: the lidar's raw clouds, or another program's elevation map.
#pragma once

#include "mapping/clock_link.hpp"
#include "mapping/mapper.hpp"
#include "mapping/measurements.hpp"
#include "mapping/trajectory.hpp"
#include "robots/go2/body/body.hpp"

namespace go2 {

/// Times are on the host's monotonic clock, and grids in the core's odometry frame.
class RealMap {
 public:
  /// `latency_s` is the least time from a cloud's last point to its arrival, which arrivals cannot reveal.
  RealMap(Mounting mounting, double latency_s, double payload_top_m = 0)
      : mounting_(lidar_mounting(mounting)), latency_s_(latency_s), mapper_(payload_top_m) {}

  void follow(const Trajectory::Sample& sample) { trajectory_.add(sample); }
  /// From now on the map is kept in the frame of a LIO, which had the base at `base` at that time.
  /// False if the core's own pose then is not known.
  bool align(double time_s, const Pose& base);
  bool aligned() const { return to_world_.has_value(); }

  /// False if it is empty, or no newer than the last.
  bool add(RawCloud cloud, double arrival_s);
  /// Fuses the clouds whose poses have come. Nothing, if there were none.
  std::optional<Grid> fuse(double now_s);
  /// The newest cloud that was fused, de-skewed.
  const std::vector<Sweep>& sweeps() const { return sweeps_; }
  double host_time_s(double lidar_stamp_s) const { return clock_.host_time_s(lidar_stamp_s) - latency_s_; }

  /// The part of `image` around the robot. It is in the LIO's frame if there is one, and else in the core's.
  Grid adapt(const ElevationImage& image, double age_s) const;

 private:
  void deskew(const RawCloud& cloud);
  template <class Sample>
  Grid resample(double age_s, int points_per_side, const Sample& sample) const;

  Pose mounting_;
  double latency_s_;
  ClockLink clock_;
  Trajectory trajectory_;
  std::optional<Pose> to_world_;  ///< Turns about z only, since both frames have gravity.
  std::deque<RawCloud> waiting_;
  std::vector<Sweep> sweeps_;
  Mapper mapper_;
};

}  // namespace go2
