// The Kalman filter of the estimator: the IMU's position, velocity and bias, where each foot stands, how far it has
// sunk into the ground, and how much this robot's legs give under their load.
#pragma once

#include <initializer_list>

#include "estimation/odometry.hpp"

namespace go2 {

/// Where a leg's angles put its foot, from the IMU. The foot is truly at `offset - flex * give`.
struct Reach {
  Vec3 offset;
  Vec3 give{};  ///< The foot's travel if each joint turned by its torque, at 1 rad for each N m.
};

/// All is in the odometry frame but the bias. The attitude is the IMU's own, which makes the filter linear.
class OdometryFilter {
 public:
  explicit OdometryFilter(const Vec3& position = {});

  /// `velocity_noise` is the variance that each axis gains in a second.
  void predict(double dt_s, const Quat& attitude, const Vec3& accelerometer, double velocity_noise);
  /// Forgets where a foot stood, and puts it where the leg reaches, sunk by an unknown depth.
  void place_foot(int leg, const Reach& reach, double variance, double sink_variance);
  /// `sink_kept` is the share of its depth that is left after this step.
  void move_foot(int leg, const Vec3& travel, const Vec3& variances, double sink_kept, double sink_variance);
  void measure_foot(int leg, const Reach& reach, double variance);
  void measure_rest(double variance);

  Vec3 position() const { return vec3_at(&mean_[kPosition]); }
  Vec3 velocity() const { return vec3_at(&mean_[kVelocity]); }
  Vec3 bias() const { return vec3_at(&mean_[kBias]); }
  double flex_rad_per_nm() const { return mean_[kFlex]; }
  /// Where its centre would be if it had not sunk.
  Vec3 foot(int leg) const { return vec3_at(&mean_[kFeet + 3 * leg]); }
  Covariance position_covariance() const;
  Covariance velocity_covariance(const Quat& in_frame) const;
  void shift_height(double metres);
  void each_state(auto& visit) { visit(mean_, covariance_); }

  static constexpr int kPosition = 0, kVelocity = 3, kBias = 6, kFeet = 9, kSinks = kFeet + 3 * kMaxFeet,
                       kFlex = kSinks + kMaxFeet, kSize = kFlex + 1;

 private:
  struct Term {
    int state;
    double weight;
  };
  /// Of the sum of the terms.
  void measure(std::initializer_list<Term> terms, double value, double variance);

  // Plain arrays keep Eigen out of the headers.
  std::array<double, kSize> mean_{};
  std::array<double, size_t{kSize} * kSize> covariance_{};
};

}  // namespace go2
