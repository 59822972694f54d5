// What drives the robot while it walks. The supervisor starts it, guards it, and limits its torque.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/posture.hpp"
#include "common/trip.hpp"
#include "common/twist.hpp"
#include "mapping/lane.hpp"
#include "robots/state.hpp"

namespace go2 {

class Archive;

/// All that a controller is told. It never holds ground truth.
struct Situation {
  RobotState state;
  Vec3 velocity;  ///< Estimated, in the base frame.
  bool velocity_sure = true;
  Twist command;
  double swing_height_m = 0;
  MapView map;
  std::span<const double> external;  ///< Values that the user's own program feeds in.
  FeetDown feet_down{};              ///< Estimated.
  Joints given_rad{};                ///< What each angle of `state` has more than its joint's, since the legs give.
  Damage damage{};
  Posture posture{};
  bool on_the_level = true;  ///< No step is underfoot or just ahead. It is judged only while a posture is asked for.
};

/// Work that is too slow for a step, such as inference. A controller asks for it, the core's driver does it, and the
/// result comes back under the same id in a later step.
struct Job {
  static constexpr size_t kMaxTensors = 4;

  uint64_t id = 0;                                          ///< Given by the core.
  std::array<std::span<const float>, kMaxTensors> tensors;  ///< One for each controller, if it asks.
  uint8_t policy = 0;                                       ///< Whose controllers those are.
};

/// A controller's tensor of a result, in the step in which that comes.
using Answer = std::optional<std::span<const float>>;

/// Does one tensor of each job.
class Worker {
 public:
  virtual ~Worker() = default;
  /// Copies the inputs, and never allocates.
  virtual void load(std::span<const float> inputs) = 0;
  /// A run that fails gives NaN. The outputs stay valid until the next run.
  virtual std::span<const float> run() = 0;
};

/// What the supervisor must know of a controller before it runs. Joints are in the order of the robot's motors.
struct ControllerTraits {
  int joints = 0;
  Joints stand_pose_rad{};      ///< It takes over from this pose.
  Joints hold_kp{}, hold_kd{};  ///< The gains that hold this pose while the robot is lifted.
  Joints torque_limit_nm{};
  CommandRanges commands;
  bool needs_map = false;
  PostureRanges postures{};
  Abilities abilities{};
};

/// None of these calls may allocate, block or throw.
class Controller {
 public:
  struct Output {
    MotorCommand motors;
    std::span<const float> question;  ///< For its worker, if not empty. It must stay valid until its answer has come.
    const Joints* upright_rad = nullptr;  ///< The targets before a posture changed them, if one has.
  };

  virtual ~Controller() = default;

  virtual const ControllerTraits& traits() const = 0;

  /// Forgets the past, and takes over a robot that is held at `pose_rad`.
  virtual void start(double now_s, const Joints& pose_rad) = 0;
  /// The same, for a robot that another controller has in mid-stride.
  virtual void start_in_stride(double now_s, const Situation& situation) { start(now_s, situation.state.q); }
  /// Called before each `step`. A trip stops the robot, if this controller is driving it.
  virtual Trip receive(double /*now_s*/, const Answer& /*answer*/) { return Trip::none; }
  /// While it stands by, or shares the robot with another, `others_targets_rad` has what the motors last got, but for
  /// any posture.
  virtual Output step(double now_s, const Situation& situation, const Joints* others_targets_rad) = 0;

  virtual uint32_t late_results() const { return 0; }
  /// Passes all that later steps depend on to `visit`, which saves or restores it.
  virtual void each_state(Archive& visit) = 0;
};

using Controllers = std::vector<std::unique_ptr<Controller>>;

}  // namespace go2
