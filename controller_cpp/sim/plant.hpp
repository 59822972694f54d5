// The simulated robot: motors and sensors around a MuJoCo model that Python has built and owns.
#pragma once

#include <mujoco/mujoco.h>

#include <functional>
#include <span>
#include <vector>

#include "robots/motor.hpp"
#include "robots/robot_spec.hpp"
#include "sim/gear.hpp"
#include "sim/link.hpp"
#include "sim/movers.hpp"
#include "sim/sensors.hpp"

namespace go2 {

/// Where the robot's parts are in the model.
struct RobotParts {
  int base_body = 0, accelerometer = 0;
  PerJoint<int> joints{};
  std::vector<int> foot_geoms;
  Joints torque_limit_nm{};
  std::vector<int> leg_of_foot_geom;
  RobotKind robot = RobotKind::go2;
};

/// What becomes of one motor, and when.
struct Failure {
  int joint = 0;
  double at_s = 0;
  double strength = 1;
  bool locked = false;
  bool flagged = false;  ///< LowState has an error for it.
};

/// How the simulated robot falls short of an ideal one.
struct Flaws {
  SensorSpec sensors;
  PerJoint<GearSpec> gears{};
  PerJoint<MotorSpec> motors{};  ///< The model's own limits hold too.
  double start_temperature_c = MotorSpec::kAirC;
  double command_delay_s = 0, command_jitter_s = 0, state_delay_s = 0, packet_loss = 0;
  std::vector<Failure> failures{};
};

/// What touched the terrain during the last step.
struct Touches {
  std::array<double, kMaxFeet> foot_normal_n{};
  std::array<double, kMaxFeet> face_n{};      ///< The part that came from a steep face.
  std::array<double, kMaxFeet> slip_speed{};  ///< Of a loaded sole over the ground, m/s.
  double other_n = 0;                         ///< On anything but a foot.
  double wall_n = 0, person_n = 0;            ///< On any part. A wall is whatever is too high to be a step.
  std::array<int, kMaxFeet> trodden{};        ///< The geom under each foot that bears weight.
};

/// One point at which two geoms press on each other.
struct ContactPoint {
  int first_geom = 0, second_geom = 0;
  double normal_n = 0;
  Vec3 normal, position;
};

/// Takes the place of `mj_step`: it advances the plant's `mjData` by one time step, and returns that step's contacts.
using OtherEngine = std::function<std::vector<ContactPoint>()>;

inline constexpr double kLockPlayRad = 0.002;

class Plant {
 public:
  Plant(const RobotSpec& robot, const mjModel* model, mjData* data, const RobotParts& parts, const Flaws& flaws,
        uint64_t seed, OtherEngine engine = {});

  /// Advances 2 ms, evaluating the motors' PD at every physics step.
  void step(const MotorCommand& command);
  /// Call once a step. Nothing, if this step's LowState is lost or still on its way.
  std::optional<RobotState> sense();
  Truth truth() const;
  void push(const Vec3& velocity_change);
  /// At once, whatever the failure's own time.
  void fail(const Failure& failure);
  /// Sets its clock, for a robot that takes another's place.
  void resume_at(double time_s);

  /// Lidar rays against everything solid but the trunk, which holds the sensor.
  /// They pass through the material `surface/glass`, and come back from `surface/black` only if it is near.
  /// Returns the share of each ray's light that came back, by the geom's colour and the ray's slant.
  std::span<const double> cast(const Vec3& origin, std::span<const Vec3> directions, std::span<double> ranges);
  /// Moves the robot without simulating, so that rays meet its legs where they really are.
  void pose(const Pose& base, const Joints& q);

  const RobotSpec& robot() const { return *robot_; }
  Movers& movers() { return movers_; }
  const RobotShape& shape() const { return shape_; }
  const Touches& touches() const { return touches_; }
  const Joints& torque_nm() const { return torque_nm_; }
  const MotorSpec& motor(int joint) const { return motors_[joint]; }
  /// The motors that give no torque, and those that cannot do their work for any reason.
  JointSet dead() const { return dead_; }
  JointSet broken() const { return broken_; }
  const Joints& wanted_nm() const { return wanted_nm_; }
  /// Zero where a motor has no temperature.
  const Joints& temperature_c() const { return temperature_c_; }
  const MotorCommand& command() const { return command_; }
  double foot_z(int leg) const;
  Joints joint_speeds() const;
  double mass_kg() const { return model_->body_subtreemass[parts_.base_body]; }
  bool diverged() const { return data_->warning[mjWARN_BADQACC].number > 0; }

 private:
  mjtNum& position(int joint) const { return data_->qpos[model_->jnt_qposadr[parts_.joints[joint]]]; }
  int dof(int joint) const { return model_->jnt_dofadr[parts_.joints[joint]]; }
  bool on_robot(int geom) const { return model_->body_rootid[model_->geom_bodyid[geom]] == parts_.base_body; }
  Vec3 point_velocity(int geom, const Vec3& point) const;
  void step_physics();
  void add_touch(const ContactPoint& contact);
  void read_touches();
  void load_gears();
  void hold_up();
  Vec3 felt_shove(const Quat& attitude);

  const RobotSpec* robot_;
  const mjModel* model_;
  mjData* data_;
  OtherEngine engine_;  ///< Empty for MuJoCo.
  std::vector<ContactPoint> engine_contacts_;
  RobotParts parts_;
  mjtNum *base_position_, *base_velocity_;
  RobotShape shape_;
  Movers movers_;
  std::vector<int> glass_geoms_;
  int black_material_;
  Sensors sensors_;
  PerJoint<Gear> gears_;
  Link<MotorCommand> command_link_;
  Link<RobotState> state_link_;
  MotorCommand command_;
  PerJoint<MotorSpec> motors_;
  Joints wanted_nm_{}, torque_nm_{}, temperature_c_{};
  std::vector<Failure> failures_;  ///< Those to come.
  JointSet dead_ = 0, broken_ = 0, flagged_ = 0;
  Touches touches_;
  /// How a robot that must balance is held, until a command first drives a joint.
  std::optional<MotorCommand> held_;
  Vec3 held_at_;
  Vec3 unfelt_shove_;  ///< In m/s, along the scene's axes.
  uint64_t steps_ = 0, physics_steps_ = 0;
  std::vector<int> hit_geoms_;
  std::vector<Vec3> hit_normals_;
  std::vector<double> reflectances_;
};

}  // namespace go2
