// Odometry for a robot with flat feet and no sensors in them, by the same Kalman filter as the Go2's.
#pragma once

#include "estimation/odometry_filter.hpp"
#include "robots/multibody.hpp"

namespace go2 {

class BipedEstimator final : public StateEstimator {
 public:
  explicit BipedEstimator(const Skeleton& skeleton) : skeleton_(&skeleton) {}

  void update(double dt_s, const RobotState& state) override;
  void restart() override { *this = BipedEstimator(*skeleton_); }
  const Odometry& odometry() const override { return odometry_; }
  FeetDown feet_down() const override;
  void each_state(Archive& visit) override;

 private:
  struct Foot {
    Spatial load;  ///< From the ground, about the middle of the sole, and smoothed.
    double down_s = 0;
  };

  void weigh_feet(double dt_s, const Multibody& body, const RobotState& state);
  void stand_on(double dt_s, int leg, const Multibody::Foot& seen);
  void report(const Multibody& body, const RobotState& state);

  const Skeleton* skeleton_;
  OdometryFilter filter_;
  std::array<Foot, kMaxFeet> feet_{};
  Odometry odometry_;
  bool started_ = false;
  Quat imu_to_odometry_;
  Joints speeds_{};
  Vec3 spin_;
  double time_s_ = 0;
};

}  // namespace go2
