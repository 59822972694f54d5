// Where a robot believes itself to be, and the estimator that each kind of robot brings.
#pragma once

#include "robots/state.hpp"

namespace go2 {

class Archive;

/// An assumption.
inline constexpr double kHeadingDriftRadPerS = radians(1) / 60;

/// Row by row.
using Covariance = std::array<double, 9>;

enum class Footing : uint8_t {
  firm = 0,
  sliding = 1,
  lifted = 2,  ///< Nothing bears on the feet, and the robot is not lying still with its legs folded.
  lying = 3,
};
GO2_NAMES(Footing, firm, sliding, lifted, lying);

/// In the odometry frame: z up, with its origin and heading where the base was at the first state.
struct Odometry {
  Pose pose;
  Vec3 velocity;            ///< Of the base's origin, in the base frame.
  double ground_z = 0;      ///< The mean height of the soles when they last bore weight.
  double unevenness_m = 0;  ///< The highest sole above the lowest, now.
  Footing footing = Footing::firm;
  Covariance position_covariance{}, velocity_covariance{};  ///< Each in its own frame.
  double heading_variance = 0;
  std::array<Vec3, kMaxFeet> soles{};  ///< Where each foot last bore weight. Only the Go2's estimator says.
  double lowest_sole_z = 0;            ///< Now, whether or not it bears weight.

  /// Whether the velocity is good enough to close a loop on.
  bool sure() const;
};
GO2_FIELDS(Odometry, pose, velocity, ground_z, unevenness_m, footing, position_covariance, velocity_covariance,
           heading_variance, soles, lowest_sole_z);

class StateEstimator {
 public:
  virtual ~StateEstimator() = default;

  /// `dt_s` is the robot's own time since the last state, whatever was lost between them. Never allocates.
  virtual void update(double dt_s, const RobotState& state) = 0;
  /// The next state is the first of a new frame. Never allocates.
  virtual void restart() = 0;
  /// Until the next call or `restart`, it goes by none of the legs that have these joints.
  virtual void distrust(JointSet /*joints*/) {}
  /// Until the next call or `restart`, it takes the distance that its legs measure times this.
  virtual void scale_travel(double /*scale*/) {}
  virtual const Odometry& odometry() const = 0;
  virtual FeetDown feet_down() const = 0;
  /// How far each motor has turned beyond its joint, as the leg gives under its load.
  virtual Joints given_rad() const { return {}; }
  virtual void each_state(Archive& visit) = 0;
};

}  // namespace go2
