// Runs the core beside a log of a robot that something else drove.
#pragma once

#include "controllers/lineup/lineup.hpp"
#include "recording/step_log.hpp"

namespace go2 {

/// The core holds its standing pose, in which every guard is awake, and takes it up again after each trip.
class ShadowRun {
 public:
  /// `log` may be null. It gets the commands that were really sent, in place of the core's own.
  ShadowRun(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup, StepLog* log);

  /// `state` is null in a gap. `sent` is the latest command of whatever drove the robot, or null if none is known.
  void step(double now_s, const RobotState* state, const MotorCommand* sent);

  const Status& status() const { return core_.status(); }
  /// Why a policy of ours that moved the robot like this would have been rescued in the last step.
  Runaway runaway() const { return runaway_; }
  /// The motors that gave nothing of what `sent` asked.
  JointSet dead() const { return dead_; }

 private:
  void watch_the_gait(double dt_s);

  Core core_;
  StepLog* log_;
  RunawayWatch runaway_watch_;
  MotorWatch motor_watch_;
  Vec3 pace_;  ///< The smoothed velocities forward and sideways, and the rate of turn. They stand for the command.
  Runaway runaway_ = Runaway::none;
  JointSet dead_ = 0;
};

}  // namespace go2
