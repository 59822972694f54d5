// How a kind of robot's states and commands travel over DDS.
#pragma once

#include <memory>
#include <optional>

#include "robots/state.hpp"

namespace go2 {

class Participant;

class StateSource {
 public:
  virtual ~StateSource() = default;

  /// The oldest state that has not been taken.
  virtual std::optional<RobotState> take() = 0;
  /// Returns once there may be one to take, or after `timeout_s`.
  virtual void wait(double timeout_s) = 0;
};

/// `rt/lowcmd`, as one of its writers sees it.
class MotorBus {
 public:
  virtual ~MotorBus() = default;

  /// False if the command was not sent.
  virtual bool write(const MotorCommand& motors) = 0;
  /// Whether anyone else has written since the last call.
  virtual bool heard_another() = 0;
};

/// The robot's own end of both topics, which a simulator plays.
class RobotSide {
 public:
  virtual ~RobotSide() = default;
  virtual void publish(const RobotState& state) = 0;
  /// The newest command that was sound.
  virtual const MotorCommand& command() = 0;
  /// False if no command has come after `timeout_s`.
  virtual bool await_command(double timeout_s) = 0;

  uint32_t accepted = 0, rejected = 0;
};

class Codec {
 public:
  virtual ~Codec() = default;

  /// It keeps the newest `depth` states.
  virtual std::unique_ptr<StateSource> open_states(Participant& participant, int depth) const = 0;
  /// Unless it is `writing`, not even a writer is made.
  virtual std::unique_ptr<MotorBus> open_bus(Participant& participant, bool writing) const = 0;

  virtual std::unique_ptr<RobotSide> open_robot_side(Participant& participant) const = 0;
  /// Encoded and decoded again, so that a trial has the rounding of a live run.
  virtual RobotState as_received(const RobotState& state) const = 0;
  /// Nothing, if the robot would refuse it.
  virtual std::optional<MotorCommand> as_received(const MotorCommand& command) const = 0;
};

}  // namespace go2
