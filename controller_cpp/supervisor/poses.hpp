// What the motors do in each mode in which no controller drives.
#pragma once

#include "controllers/controller.hpp"
#include "supervisor/modes.hpp"

namespace go2 {

struct Posing {
  MotorCommand motors;
  double torque_limit_nm = HUGE_VAL;  ///< On top of each motor's own.
  int checked_joint = -1;
};

class Poses {
 public:
  Poses(const RobotSpec& robot, const CoreSettings& settings) : robot_(&robot), settings_(settings) {}

  /// `walker` gives the standing pose, and the gains that hold it in the air.
  void stand_as(const ControllerTraits& walker);
  /// The next pose is reached from these angles, starting now.
  void begin(double now_s, const Joints& from_rad);
  /// Call at every step of the mode `getting_up`.
  void roll(double dt_s, const RobotState& state);
  GetUp::Progress roll_progress() const { return get_up_.progress(); }
  const Joints& stand_rad() const { return stand_rad_; }
  /// For a powered mode, or while the robot sinks.
  Posing command(double now_s, const ModeMachine& modes) const;
  /// The standing pose, in whatever mode.
  Posing stand() const { return servo(stand_rad_, settings_.pose_kp, settings_.pose_kd); }
  void each_state(auto& visit) {
    get_up_.each_state(visit);
    visit(from_rad_, begun_s_);
  }

 private:
  Posing servo(const Joints& targets_rad, double kp, double kd) const;
  Posing move(const Joints& from_rad, const Joints& to_rad, double progress) const;

  const RobotSpec* robot_;
  CoreSettings settings_;
  Joints stand_rad_{}, hold_kp_{}, hold_kd_{};
  GetUp get_up_;
  Joints from_rad_{};
  double begun_s_ = 0;
};

}  // namespace go2
