// Notices a controller that no longer has the robot in hand.
#pragma once

#include "common/twist.hpp"
#include "estimation/odometry.hpp"

namespace go2 {

enum class Runaway : uint8_t {
  none = 0,
  speeding = 1,  ///< Well over its command, with no shove to explain it.
  shaking = 2,
  rocking = 3,
  straining = 4,  ///< A joint is halfway to tripping the guard against stalling.
};
GO2_NAMES(Runaway, none, speeding, shaking, rocking, straining);

class RunawayWatch {
 public:
  /// What is asked of the robot.
  struct Demands {
    Twist command;
    double leaning_rad = 0;
    double strain = 0;     ///< It is 1 where the guard against stalling trips.
    bool stalled = false;  ///< It is up against something, which shakes it about as stairs do.
  };

  explicit RunawayWatch(int joints) : joints_(joints) {}

  /// Call at every step while a controller drives. It names a cause at the moment when another should take over.
  Runaway update(double dt_s, const RobotState& state, const Odometry& odometry, const Demands& demands);
  /// For when an obstacle has turned out to explain it.
  void forget_rocking() { rocking2_ = rocked2_ = 0; }
  void reset() { *this = RunawayWatch(joints_); }
  /// As for a shove.
  void excuse();
  /// Something has lately changed the robot's velocity faster than its legs could.
  bool shoved() const { return excused_s_ > 0; }
  void each_state(auto& visit) {
    visit(driven_s_, quick_velocity_, velocity_, quick_command_, command_, commanded_speed_, pace_, joint_speeds_,
          shaking2_, rocking2_, rocked2_, uneven_s_, speeding_s_, excused_s_, excuses_s_, peak_speed_, found_,
          found_for_s_);
  }

 private:
  void measure_speeds(double dt_s, const Odometry& odometry, const Twist& command);
  void measure_unrest(double dt_s, const RobotState& state);
  void follow_ground(double dt_s, const Odometry& odometry, bool stalled);
  void follow_shoves(double dt_s, const Vec3& gyro);
  bool recovers() const;
  bool rocks(double tilt_rad) const;
  Runaway judge(double dt_s, const Odometry& odometry, const Demands& demands);

  int joints_;
  double driven_s_ = 0;
  Vec3 quick_velocity_, velocity_;  ///< In the level plane, smoothed a little and a lot.
  Vec3 quick_command_, command_;
  double commanded_speed_ = 0, pace_ = 0;
  Joints joint_speeds_{};
  double shaking2_ = 0, rocking2_ = 0;  ///< Mean squares, in rad/s.
  double rocked2_ = 0;                  ///< The rocking of a moment ago.
  double uneven_s_ = 0;                 ///< How much longer the ground counts as uneven.
  double speeding_s_ = 0;
  double excused_s_ = 0;   ///< What is left of the last shove's excuse.
  double excuses_s_ = 0;   ///< How long it has been excused of late.
  double peak_speed_ = 0;  ///< Since the excuses began.
  Runaway found_ = Runaway::none;
  double found_for_s_ = 0;
};

}  // namespace go2
