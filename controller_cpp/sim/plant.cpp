#include "sim/plant.hpp"

#include <utility>

namespace go2 {
namespace {

/// Steeper than 60 degrees.
constexpr double kFaceNormalZ = 0.5;
constexpr double kLoadedN = 5;
constexpr double kBlack = 0.05;
/// Assumed: a black surface that faces the lidar returns a point from this far, and a slanted one from less far.
constexpr double kBlackRangeM = 1.0;
constexpr double kRingingShare = 1.7;
/// A held joint gives this much under its rated torque. The rate is the spring's, in rad/s.
constexpr double kHeldGiveRad = 0.3, kHeldDampingS = 0.01, kHeldRate = 15;
/// `sim/scene.py` puts every geom that does not collide in group 2.
constexpr int kUnseenGroup = 2;
constexpr std::array<mjtByte, mjNGROUP> kSolidGroups{1, 1, 0, 1, 1, 1};

}  // namespace

Plant::Plant(const RobotSpec& robot, const mjModel* model, mjData* data, const RobotParts& parts, const Flaws& flaws,
             uint64_t seed, OtherEngine engine)
    : robot_(&robot),
      model_(model),
      data_(data),
      engine_(std::move(engine)),
      parts_(parts),
      base_position_(data->qpos + model->jnt_qposadr[model->body_jntadr[parts.base_body]]),
      base_velocity_(data->qvel + model->body_dofadr[parts.base_body]),
      shape_(model, data, parts.base_body),
      movers_(model, data, parts.base_body),
      black_material_(mj_name2id(model, mjOBJ_MATERIAL, "surface/black")),
      sensors_(robot.joints, flaws.sensors, seed),
      command_link_({flaws.command_delay_s, flaws.command_delay_s + flaws.command_jitter_s}, flaws.packet_loss, ~seed),
      state_link_({flaws.state_delay_s, flaws.state_delay_s}, flaws.packet_loss, ~seed - 1),
      motors_(flaws.motors),
      failures_(flaws.failures) {
  for (int j = 0; j < robot_->joints; ++j) {
    motors_[j].limit_nm = std::min(motors_[j].limit_nm, parts.torque_limit_nm[j]);
    temperature_c_[j] = motors_[j].heating_c_per_nm2 > 0 ? flaws.start_temperature_c : 0;
    gears_[j] = Gear(flaws.gears[j]);
  }
  const int glass = mj_name2id(model, mjOBJ_MATERIAL, "surface/glass");
  for (int geom = 0; geom < model->ngeom; ++geom)
    if (glass >= 0 && model->geom_matid[geom] == glass && model->geom_group[geom] == 0) glass_geoms_.push_back(geom);
  if (!robot.must_balance) return;
  held_at_ = vec3_at(base_position_);
  MotorCommand& held = held_.emplace();
  for (int j = 0; j < robot.joints; ++j) {
    held.q[j] = gears_[j].motor_rad(position(j));
    held.kp[j] = robot.rated_torque_nm[j] / kHeldGiveRad;
    held.kd[j] = held.kp[j] * kHeldDampingS;
  }
}

/// The feet bear the weight, and a spring keeps the base over them.
void Plant::hold_up() {
  if (command_.kp != Joints{} || command_.torque != Joints{}) held_.reset();
  mjtNum* force = data_->qfrc_applied + model_->body_dofadr[parts_.base_body];
  for (int axis = 0; axis < 2; ++axis) {
    const double pull = kHeldRate * (kHeldRate * (held_at_[axis] - base_position_[axis]) - base_velocity_[axis]);
    force[axis] = held_ ? mass_kg() * pull : 0;
  }
}

double Plant::foot_z(int leg) const {
  double lowest_z = HUGE_VAL;
  for (size_t i = 0; i < parts_.foot_geoms.size(); ++i)
    if (parts_.leg_of_foot_geom[i] == leg)
      lowest_z = std::min(lowest_z, data_->geom_xpos[3 * parts_.foot_geoms[i] + 2]);
  return lowest_z;
}

void Plant::fail(const Failure& failure) {
  const JointSet joint = only(failure.joint);
  motors_.at(failure.joint).strength *= failure.strength;
  dead_ |= failure.strength == 0 ? joint : 0;
  broken_ |= failure.strength == 0 || failure.locked ? joint : 0;
  flagged_ |= failure.flagged ? joint : 0;
  if (!failure.locked) return;
  // Between two stops, since MuJoCo's friction would creep. Each plant has a model of its own.
  const ptrdiff_t id = parts_.joints[failure.joint];
  model_->jnt_limited[id] = 1;
  model_->jnt_range[2 * id] = position(failure.joint) - kLockPlayRad;
  model_->jnt_range[2 * id + 1] = position(failure.joint) + kLockPlayRad;
}

void Plant::step(const MotorCommand& command) {
  std::erase_if(failures_, [&](const Failure& failure) {
    const bool due = static_cast<double>(steps_) * kStepS + kTimeSlackS >= failure.at_s;
    if (due) fail(failure);
    return due;
  });
  command_ = command_link_.pass(command).value_or(command_);
  if (held_) hold_up();
  movers_.step(shape_);
  const MotorCommand& followed = held_ ? *held_ : command_;
  // A real motor's loop is much faster than the physics' step. Where that would make its damping ring, as on a light
  // wrist, MuJoCo integrates the damping implicitly.
  bool stiff = false;
  for (int j = 0; j < robot_->joints; ++j)
    stiff = stiff || followed.kd[j] * model_->opt.timestep * model_->dof_invweight0[dof(j)] > kRingingShare;
  Joints own_damping;
  const double until_s = static_cast<double>(++steps_) * kStepS - kTimeSlackS;
  for (; static_cast<double>(physics_steps_) * model_->opt.timestep < until_s; ++physics_steps_) {
    for (int j = 0; j < robot_->joints; ++j) {
      wanted_nm_[j] = wanted_torque_nm(followed, j, gears_[j].motor_rad(position(j)), data_->qvel[dof(j)]);
      torque_nm_[j] = motors_[j].torque_nm(wanted_nm_[j], data_->qvel[dof(j)]);
      const double implicit_kd = stiff ? followed.kd[j] * motors_[j].strength : 0;
      data_->qfrc_applied[dof(j)] = torque_nm_[j] + implicit_kd * data_->qvel[dof(j)];
      own_damping[j] = model_->dof_damping[dof(j)];
      model_->dof_damping[dof(j)] += implicit_kd;
    }
    step_physics();
    for (int j = 0; j < robot_->joints; ++j) model_->dof_damping[dof(j)] = own_damping[j];
  }
  for (int j = 0; j < robot_->joints; ++j)
    if (motors_[j].heating_c_per_nm2 > 0)
      temperature_c_[j] = motors_[j].warmed_c(temperature_c_[j], torque_nm_[j], kStepS);
  read_touches();
  load_gears();
}

void Plant::step_physics() {
  if (engine_) {
    engine_contacts_ = engine_();
  } else {
    mj_step(model_, data_);
  }
}

void Plant::load_gears() {
  for (int j = 0; j < robot_->joints; ++j) {
    const int leg = j / robot_->joints_per_limb;
    const bool stands = leg < kMaxFeet && touches_.foot_normal_n[leg] > 0;
    // Beyond the motor's torque, a blow turns the rotor back.
    const double held_nm = std::clamp(-data_->qfrc_constraint[dof(j)], -motors_[j].limit_nm, motors_[j].limit_nm);
    gears_[j].bear(torque_nm_[j], stands ? held_nm : 0);
  }
}

Vec3 Plant::point_velocity(int geom, const Vec3& point) const {
  const ptrdiff_t body = model_->geom_bodyid[geom];
  const Vec3 centre = vec3_at(data_->subtree_com + ptrdiff_t{3} * model_->body_rootid[body]);
  const mjtNum* twist = data_->cvel + 6 * body;
  return vec3_at(twist + 3) + cross(vec3_at(twist), point - centre);
}

void Plant::add_touch(const ContactPoint& contact) {
  const int first = contact.first_geom;
  const int second = contact.second_geom;
  if (first < 0 || second < 0 || on_robot(first) == on_robot(second)) return;
  const int other = on_robot(first) ? second : first;
  const bool on_a_face = std::abs(contact.normal.z) < kFaceNormalZ;
  if (shape_.is_person(other)) {
    touches_.person_n += contact.normal_n;
  } else if ((on_a_face || contact.position.z > base_position_[2]) && shape_.towers(other)) {
    touches_.wall_n += contact.normal_n;
  }
  const auto found = std::ranges::find(parts_.foot_geoms, on_robot(first) ? first : second);
  if (found == parts_.foot_geoms.end()) {
    touches_.other_n += contact.normal_n;
    return;
  }
  const int leg = parts_.leg_of_foot_geom[found - parts_.foot_geoms.begin()];
  touches_.foot_normal_n[leg] += contact.normal_n;
  if (!on_a_face) touches_.trodden[leg] = other;
  if (on_a_face) {
    touches_.face_n[leg] += contact.normal_n;
  } else if (contact.normal_n > kLoadedN) {
    const Vec3 sliding = point_velocity(first, contact.position) - point_velocity(second, contact.position);
    touches_.slip_speed[leg] = norm(cross(contact.normal, sliding));
  }
}

void Plant::read_touches() {
  touches_ = {};
  if (engine_) {
    for (const ContactPoint& contact : engine_contacts_) add_touch(contact);
    return;
  }
  for (int i = 0; i < data_->ncon; ++i) {
    const mjContact& contact = data_->contact[i];
    std::array<mjtNum, 6> force{};
    mj_contactForce(model_, data_, i, force.data());
    add_touch({contact.geom[0], contact.geom[1], force[0], vec3_at(contact.frame), vec3_at(contact.pos)});
  }
}

Joints Plant::joint_speeds() const {
  Joints speeds{};
  for (int j = 0; j < robot_->joints; ++j) speeds[j] = data_->qvel[dof(j)];
  return speeds;
}

std::optional<RobotState> Plant::sense() {
  const Truth now = truth();
  const Vec3 acceleration = vec3_at(data_->sensordata + model_->sensor_adr[parts_.accelerometer]);
  RobotState state{.torque = torque_nm_,
                   .foot_force = touches_.foot_normal_n,
                   .tick_ms = static_cast<uint32_t>(std::llround(now.sim_time_s * 1e3))};
  for (int j = 0; j < robot_->joints; ++j) {
    state.q[j] = gears_[j].motor_rad(position(j));
    state.dq[j] = gears_[j].motor_speed(data_->qvel[dof(j)]);
  }
  sensors_.read(now, acceleration + felt_shove(now.base.orientation), state);
  for (int j = 0; j < robot_->joints; ++j) {
    state.dq[j] = motors_[j].sensed_speed(state.dq[j]);
    state.torque[j] = motors_[j].sensed_torque_nm(state.torque[j]);
    state.health.temperature_c[j] = static_cast<int8_t>(std::fmin(temperature_c_[j], 127));
    state.health.motor_errors[j] = has(flagged_, j) ? 1 : 0;
  }
  return state_link_.pass(state);
}

Truth Plant::truth() const {
  return {.sim_time_s = static_cast<double>(steps_) * kStepS,
          .base = {vec3_at(base_position_), quat_at(base_position_ + 3)},
          .velocity = vec3_at(base_velocity_),
          .gyro = vec3_at(base_velocity_ + 3)};
}

void Plant::push(const Vec3& velocity_change) {
  for (int axis = 0; axis < 3; ++axis) base_velocity_[axis] += velocity_change[axis];
  unfelt_shove_ += velocity_change;
}

/// An accelerometer feels a shove. A real one is not over in an instant, so it is read at the pace of a hard kick.
Vec3 Plant::felt_shove(const Quat& attitude) {
  constexpr double kKickAcceleration = 100;
  const double left = norm(unfelt_shove_);
  if (left == 0) return {};
  const Vec3 felt = unfelt_shove_ * std::min(kKickAcceleration * kStepS / left, 1.0);
  unfelt_shove_ = unfelt_shove_ - felt;
  return attitude.unrotate(felt) * (1 / kStepS);
}

void Plant::resume_at(double time_s) {
  steps_ = std::llround(time_s / kStepS);
  physics_steps_ = std::llround(time_s / model_->opt.timestep);
}

void Plant::pose(const Pose& base, const Joints& q) {
  const auto& [p, r] = base;
  std::ranges::copy(std::array{p.x, p.y, p.z, r.w, r.x, r.y, r.z}, base_position_);
  for (int j = 0; j < robot_->joints; ++j) position(j) = q[j];
  mj_kinematics(model_, data_);
  mj_comPos(model_, data_);
}

std::span<const double> Plant::cast(const Vec3& origin, std::span<const Vec3> directions, std::span<double> ranges) {
  static_assert(sizeof(Vec3) == 3 * sizeof(mjtNum));
  if (directions.empty()) return {};
  reflectances_.assign(directions.size(), 0);
  hit_geoms_.resize(directions.size());
  hit_normals_.resize(directions.size());
  for (const int geom : glass_geoms_) model_->geom_group[geom] = kUnseenGroup;
  // No cut-off: MuJoCo measures it to a geom's centre, which would drop a floor that is far from its own.
  mj_multiRay(model_, data_, &origin.x, &directions[0].x, kSolidGroups.data(), true, parts_.base_body,
              hit_geoms_.data(), ranges.data(), &hit_normals_[0].x, static_cast<int>(directions.size()), mjMAXVAL);
  for (const int geom : glass_geoms_) model_->geom_group[geom] = 0;
  for (size_t i = 0; i < directions.size(); ++i) {
    const ptrdiff_t geom = hit_geoms_[i];
    if (geom < 0) continue;
    const ptrdiff_t material = model_->geom_matid[geom];
    const float* rgb = material < 0 ? model_->geom_rgba + 4 * geom : model_->mat_rgba + 4 * material;
    const double lightness = std::max((rgb[0] + rgb[1] + rgb[2]) / 3.0, kBlack);
    const double facing = std::abs(dot(directions[i], hit_normals_[i]));
    reflectances_[i] = lightness * facing;
    if (material >= 0 && material == black_material_ && ranges[i] > kBlackRangeM * std::sqrt(facing)) ranges[i] = -1;
  }
  return reflectances_;
}

}  // namespace go2
