// A model of the L1 lidar in front of the real mapper. The caller casts the rays.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "mapping/cloud.hpp"
#include "mapping/real_map.hpp"
#include "robots/go2/body/body.hpp"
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

  // Faults. The last two begin once the robot is this far from where it started.
  bool right_half_invalid = false;
  double height_offset_m = 0;
  double frozen_after_m = HUGE_VAL;  ///< The same grid goes on being sent, as if it were new.
  double lost_after_m = HUGE_VAL;

  Mounting mounting = Mounting::a;
  Pose misplaced;            ///< Its true turn and shift from that mounting, in the base's axes. The map is not told.
  double range_m = 20;       ///< To a white wall that it faces.
  double sweep_s = 0.02;     ///< Points within one sweep are cast from one pose.
  double payload_top_m = 0;  ///< For the mapper.
};

class L1Emulator {
 public:
  static constexpr double kSweepS = L1Settings{}.sweep_s;

  /// What the seed drew.
  struct Traits {
    double point_share, frame_rate_hz, latency_s, dropped_share, range_noise_m;
    Vec3 drift_per_m;
  };

  L1Emulator(const L1Settings& settings, uint64_t seed);

  /// Where the rays start, in the base frame.
  Vec3 ray_origin() const { return mounting_.apply(kRayOriginM); }

  /// Scans for `sweep_s`, from the robot's `true_base`; the points are placed with
  /// `estimated_base`. `cast(origin, directions, ranges)` works in the world frame, and gives a
  /// negative range for a miss. It may return each ray's reflectance, which is otherwise that of grey.
  template <class Cast>
  void sweep(double now_s, const Pose& true_base, const Pose& estimated_base, const Joints& q, Cast&& cast) {
    aim(now_s, true_base.orientation * settings_.misplaced.orientation);
    const auto shoot = [&] {
      return cast(true_base.apply(ray_origin() + settings_.misplaced.position),
                  std::span<const Vec3>(world_directions_), std::span(ranges_));
    };
    std::span<const double> reflectances;
    if constexpr (std::is_void_v<decltype(shoot())>) {
      shoot();
    } else {
      reflectances = shoot();
    }
    measure(now_s, estimated_base, q, reflectances);
  }

  /// Fuses the frames whose latency has passed. Returns the new grid, or null if there was none.
  const Grid* deliver(double now_s);
  /// The same, but each frame goes through `map` as the sensor would send it, on a clock of its own.
  const Grid* deliver(double now_s, RealMap& map);
  /// Instead of `deliver`: the next such frame as the sensor itself would send it, stamped with the sweeps' time.
  std::optional<RawCloud> deliver_raw(double now_s);
  /// What `deliver` last gave, and the points of the newest frame in it.
  const Grid& grid() const { return grid_; }
  Cloud cloud() const { return Cloud::of(delivered_.sweeps); }
  /// The estimate of the base as that frame ended.
  Pose cloud_base() const {
    const Pose& drifted = delivered_.sweeps.back().base;
    return {drifted.position - delivered_.drift, drifted.orientation};
  }
  const Traits& traits() const { return traits_; }
  /// What it adds to the estimator's own drift at present.
  const Vec3& drift() const { return drift_; }
  /// For a new odometry frame.
  void forget_map();

 private:
  struct Frame {
    std::vector<Sweep> sweeps;
    Vec3 drift;
    double due_s = 0;
  };

  RawCloud as_sent(const Frame& frame) const;
  template <class Fill>
  const Grid* hand_over(const Fill& fill);
  void spoil(const Pose& base);
  void aim(double now_s, const Quat& orientation);
  void measure(double now_s, const Pose& estimated_base, const Joints& q, std::span<const double> reflectances);

  L1Settings settings_;
  Pose mounting_;
  Random random_, far_random_;  ///< Apart, so that far walls change nothing in a seed's map.
  Traits traits_;
  bool started_ = false;
  double lines_owed_ = 0, azimuth_rad_;
  double frame_ends_s_ = 0;
  Interval outage_s_;
  std::vector<Vec3> directions_, world_directions_;
  std::vector<double> ranges_;
  Vec3 drift_, first_position_, last_position_;
  double farthest_m_ = 0;
  Frame frame_, delivered_;
  std::deque<Frame> in_transit_;
  Mapper mapper_;
  Grid grid_;
};

}  // namespace go2
