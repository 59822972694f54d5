// Odometry from the IMU and the legs. Contact is judged from joint torques, not from foot_force.
#pragma once

#include "core/robot.hpp"

namespace go2 {

/// In the odometry frame: z up, with its origin and heading where the base was at the first state.
struct Odometry {
  Pose pose;
  Vec3 velocity;            ///< Of the base's origin, in the base frame.
  double ground_z = 0;      ///< The mean height of the soles when they last bore weight.
  double unevenness_m = 0;  ///< The highest sole above the lowest, now.
};

class Estimator {
 public:
  void update(double dt_s, const RobotState& state);
  const Odometry& odometry() const { return odometry_; }
  void each_state(auto& visit) {
    visit(odometry_, started_, imu_to_odometry_, imu_position_, imu_velocity_, accelerometer_bias_, loaded_s_,
          footholds_, climbed_z_, airborne_s_);
  }

 private:
  /// Of the plane through the last footholds: the rise for each metre along x and y.
  Vec3 ground_slope() const;
  void cancel_height_drift(const Vec3& travel_m);

  Odometry odometry_;
  bool started_ = false;
  Quat imu_to_odometry_;
  Vec3 imu_position_, imu_velocity_, accelerometer_bias_;
  std::array<double, kLegs> loaded_s_{};
  std::array<Vec3, kLegs> footholds_{};
  double climbed_z_ = 0;  ///< The ground's height by its slope alone.
  double airborne_s_ = 1;
};

}  // namespace go2
