// A model of the L1 lidar in front of the real mapper. The caller casts the rays.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "mapping/mapper.hpp"
#include "sim/random.hpp"

namespace go2 {

/// Each interval is drawn from once per seed; an outage's length is drawn every time.
struct L1Settings {
  Interval point_share{0.5, 1.0};  ///< Of 21,600 points a second.
  Interval frame_rate_hz{10, 16};
  Interval latency_s{0.04, 0.12};
  Interval dropped_share{0.01, 0.03};
  Interval outage_s{0.3, 1.0};
  double outage_every_s = 10;
  Interval range_noise_m{0.005, 0.015};
  double drift_per_m = 0.015;  ///< The most on each axis, on top of the estimator's own drift.
};

class L1Emulator {
 public:
  static constexpr double kSweepS = 0.02;
  static constexpr double kMaxRangeM = 4.0;

  /// What the seed drew.
  struct Traits {
    double point_share, frame_rate_hz, latency_s, dropped_share, range_noise_m;
    Vec3 drift_per_m;
  };

  L1Emulator(const L1Settings& settings, uint64_t seed);

  /// Where the rays start, in the base frame.
  static Vec3 ray_origin();

  /// Scans for `kSweepS`, from the robot's `true_base`; the points are placed with
  /// `estimated_base`. `cast(origin, directions, ranges)` works in the world frame, and gives a
  /// negative range for a miss.
  template <class Cast>
  void sweep(double now_s, const Pose& true_base, const Pose& estimated_base, const Joints& q, Cast&& cast) {
    aim(now_s, true_base.orientation);
    cast(true_base.apply(ray_origin()), std::span<const Vec3>(world_directions_), std::span(ranges_));
    measure(now_s, estimated_base, q);
  }

  /// Fuses the frames whose latency has passed. Returns the new grid, or null if there was none.
  const Grid* deliver(double now_s);
  const Traits& traits() const { return traits_; }

 private:
  struct Frame {
    std::vector<Sweep> sweeps;
    Vec3 drift;
    double due_s = 0;
  };

  void aim(double now_s, const Quat& orientation);
  void measure(double now_s, const Pose& estimated_base, const Joints& q);

  L1Settings settings_;
  Random random_;
  Traits traits_;
  bool started_ = false;
  double lines_owed_ = 0, azimuth_rad_;
  double frame_ends_s_ = 0;
  Interval outage_s_;
  std::vector<Vec3> directions_, world_directions_;
  std::vector<double> ranges_;
  Vec3 drift_, last_position_;
  Frame frame_;
  std::deque<Frame> in_transit_;
  Mapper mapper_;
  Grid grid_;
};

}  // namespace go2
