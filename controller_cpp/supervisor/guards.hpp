// Decides which states to believe, and when the robot must be damped.
#pragma once

#include "common/settings.hpp"
#include "common/trip.hpp"
#include "estimation/odometry.hpp"
#include "robots/robot_spec.hpp"

namespace go2 {

class StateMonitor {
 public:
  explicit StateMonitor(const CoreSettings& settings) : timeout_s_(settings.state_timeout_s) {}

  /// Silence is counted in steps, so that a stall of this process is not taken for the robot's.
  void count_step() { silent_s_ += kStepS; }
  /// True if `state` is new and can be used.
  bool accept(const RobotState& state);
  Trip fault() const;
  uint32_t rejected() const { return rejected_; }
  void each_state(auto& visit) { visit(silent_s_, has_checksum_, has_tick_, tick_ms_, rejected_, invalid_, q_, gyro_); }

 private:
  double timeout_s_;
  double silent_s_ = HUGE_VAL;
  // Some simulators leave these two at zero, so each counts only once it has been seen.
  bool has_checksum_ = false, has_tick_ = false;
  uint32_t tick_ms_ = 0, rejected_ = 0;
  bool invalid_ = false;
  Joints q_{};
  Vec3 gyro_;
};

/// Learned gaits touch their limits all the time, so joints and torques trip only when sustained.
class BodyGuards {
 public:
  BodyGuards(const RobotSpec& robot, const CoreSettings& settings) : robot_(&robot), settings_(settings) {}

  Trip check(double dt_s, const RobotState& state, const Joints& torque_limit_nm, JointSet excused = 0);
  Trip check_tilt(const RobotState& state) const;
  Trip check_height(const Odometry& odometry) const {
    return odometry.pose.position.z - odometry.ground_z < robot_->least_height_m ? Trip::collapsed : Trip::none;
  }
  /// How far the joint that has strained longest is on its way to a trip, from 0 to 1.
  double strain() const { return std::ranges::max(straining_s_) / settings_.torque_time_s; }
  void reset() { beyond_s_ = straining_s_ = {}; }
  void each_state(auto& visit) { visit(beyond_s_, straining_s_); }

 private:
  const RobotSpec* robot_;
  CoreSettings settings_;
  Joints beyond_s_{}, straining_s_{};
};

}  // namespace go2
