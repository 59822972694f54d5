// The simulated robot: motors and sensors around a MuJoCo model that Python has built and owns.
#pragma once

#include <mujoco/mujoco.h>

#include <span>
#include <vector>

#include "sim/random.hpp"
#include "transport/messages.hpp"

namespace go2 {

/// Where the robot's parts are in the model.
struct RobotParts {
  int base_body = 0, accelerometer = 0;
  std::array<int, kJoints> joints{};
  std::array<int, kLegs> foot_geoms{};
  Joints torque_limit_nm{};
};

/// What touched the terrain during the last step.
struct Touches {
  std::array<double, kLegs> foot_normal_n{};
  std::array<double, kLegs> face_n{};          ///< The part that came from a steep face.
  std::array<double, kLegs> slip_speed{};      ///< Of a loaded sole over the ground, m/s.
  double other_n = 0;                          ///< On anything but a foot.
};

class Plant {
 public:
  /// `sensor_noise` scales noise and bias of about the real robot's size; 0 gives ideal sensors.
  Plant(const mjModel* model, mjData* data, const RobotParts& parts, double sensor_noise, uint64_t seed);

  /// Advances 2 ms, evaluating the motors' PD at every physics step.
  void step(const MotorCommand& command);
  RobotState sense();
  Truth truth() const;
  void push(const Vec3& velocity_change);
  /// Scales what each motor delivers.
  void weaken(const Joints& strength) { strength_ = strength; }

  /// Lidar rays against everything solid but the trunk, which holds the sensor.
  void cast(const Vec3& origin, std::span<const Vec3> directions, std::span<double> ranges);
  /// Moves the robot without simulating, so that rays meet its legs where they really are.
  void pose(const Pose& base, const Joints& q);

  const Touches& touches() const { return touches_; }
  const Joints& torque_nm() const { return torque_nm_; }
  Joints joint_speeds() const;
  double mass_kg() const { return model_->body_subtreemass[parts_.base_body]; }
  bool diverged() const { return data_->warning[mjWARN_BADQACC].number > 0; }

 private:
  mjtNum& position(int joint) const { return data_->qpos[model_->jnt_qposadr[parts_.joints[joint]]]; }
  int dof(int joint) const { return model_->jnt_dofadr[parts_.joints[joint]]; }
  bool on_robot(int geom) const { return model_->body_rootid[model_->geom_bodyid[geom]] == parts_.base_body; }
  Vec3 point_velocity(int geom, const Vec3& point) const;
  void read_touches();

  const mjModel* model_;
  mjData* data_;
  RobotParts parts_;
  mjtNum *base_position_, *base_velocity_;
  int substeps_;
  double noise_;
  Random random_;
  Vec3 gyro_bias_, accelerometer_bias_;
  Quat mounting_error_;
  Joints strength_ = all_joints(1), torque_nm_{};
  Touches touches_;
  uint64_t steps_ = 0;
  std::vector<int> hit_geoms_;
};

}  // namespace go2
