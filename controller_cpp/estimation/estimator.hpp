// Odometry from the IMU and the legs, by a contact-aided Kalman filter. It does not use foot_force.
#pragma once

#include "estimation/foot_load.hpp"
#include "estimation/footprints.hpp"
#include "estimation/odometry_filter.hpp"

namespace go2 {

class QuadrupedEstimator final : public StateEstimator {
 public:
  void update(double dt_s, const RobotState& state) override;
  void restart() override { *this = {}; }
  void distrust(JointSet joints) override { distrusted_ = joints; }
  void scale_travel(double scale) override { travel_scale_ = scale; }
  const Odometry& odometry() const override { return odometry_; }
  FeetDown feet_down() const override;
  Joints given_rad() const override;
  void each_state(Archive& visit) override;
  double flex_rad_per_nm() const { return filter_.flex_rad_per_nm(); }

 private:
  /// Vectors are in the odometry frame.
  struct Foot {
    FootLoad load;
    double load_n = 0;
    double down_s = 0, light_s = 0;  ///< Since it landed, which is zero in the air, and since it last bore weight.
    Vec3 sole;                       ///< Where it last bore weight.
    Vec3 sole_velocity;              ///< By the filter, and smoothed. On the ground it should be zero.
    Vec3 winding_nm;                 ///< The joints' torques, as slow as the leg is to give under them.
    Vec3 offset;                     ///< That of the last reading.
    Vec3 slip;  ///< The sole's velocity since it landed, by the angles, and smoothed over the leg's ringing.
  };
  struct Reading {
    Reach reach;
    Vec3 offset;   ///< Of the foot's centre from the IMU, with what the leg has given.
    Vec3 rolling;  ///< The centre's velocity if the sole does not slip.
  };
  using Readings = std::array<Reading, kLegs>;

  bool unloaded() const;
  bool trusts(int leg) const { return !fallen_ && (distrusted_ & leg_joints(leg)) == 0; }
  double velocity_noise(const Vec3& acceleration) const;
  void predict(double dt_s, const Quat& attitude, const Vec3& accelerometer);
  Vec3 rolling_velocity(int leg, const LegKinematics& limb, const RobotState& state, const Quat& attitude,
                        double dt_s) const;
  Reading read_leg(double dt_s, int leg, const RobotState& state, const Quat& attitude);
  void judge_contact(double dt_s, int leg);
  void judge_footing(double dt_s, const RobotState& state);
  void stand_on(double dt_s, int leg, const Reading& reading);
  void report(const RobotState& state, const Quat& attitude, const Readings& readings);

  OdometryFilter filter_;
  Footprints prints_;
  std::array<Foot, kLegs> feet_{};
  Odometry odometry_;
  JointSet distrusted_ = 0;
  double travel_scale_ = 1;
  bool fallen_ = false;  ///< Its legs then scrape and push, and stand on nothing.
  bool started_ = false;
  Quat imu_to_odometry_;
  Vec3 felt_;  ///< The accelerometer's last reading, in the odometry frame.
  double time_s_ = 0;
  double support_n_ = 0, unloaded_s_ = HUGE_VAL;
  double slip_speed_ = 0, sliding_s_ = 0;
  double walked_m_ = 0;
  Vec3 timed_travel_ms_;  ///< The sum of each step's travel times its time, which a drifting heading turns into error.
};

}  // namespace go2
