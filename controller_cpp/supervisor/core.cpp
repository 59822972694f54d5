#include "supervisor/core.hpp"

#include "common/archive.hpp"
#include "estimation/robot_clock.hpp"
#include "mapping/way.hpp"
#include "supervisor/torque_limiter.hpp"

namespace go2 {
namespace {

constexpr double kLongestStepS = 0.02;
constexpr double kGatePeriodS = 0.02;

constexpr double kTuckS = ModeMachine::kTuckS, kSettleIntoStandS = 0.5;

constexpr double kRestSpeed = 0.08, kRestTimeS = 0.4;

/// A robot that has been set down stands for this long before it follows commands again.
constexpr double kSetDownS = 1;
/// The map is read as if the robot stood there.
constexpr double kStandingM = 0.3;

}  // namespace

Core::Core(const RobotSpec& robot, const CoreSettings& settings, Controllers controllers, const Seats& seats)
    : robot_(&robot),
      settings_(settings),
      drivers_(std::move(controllers), seats, robot.joints),
      needs_map_(drivers_.traits().needs_map),
      monitor_(settings),
      guards_(robot, settings),
      health_(robot.joints, settings),
      watch_(robot),
      remote_(settings),
      estimator_(robot.make_estimator()),
      commands_(settings, drivers_.traits().commands),
      gate_(settings, commands_.ranges().uneven_speed > 0),
      modes_(robot.joints, robot.must_balance) {
  const ControllerTraits& traits = drivers_.traits();
  for (int j = 0; j < robot.joints; ++j) {
    stand_pose_rad_[j] = robot.range_rad[j].clamp(traits.stand_pose_rad[j]);
    torque_limit_nm_[j] = std::min(traits.torque_limit_nm[j], robot.rated_torque_nm[j]) * settings.torque_share;
  }
  outputs_.status.robot = robot.kind;
  outputs_.status.damage = {settings.lost_joints, settings.dead_joints};
}

const Outputs& Core::step(double now_s, const Inputs& inputs) {
  const double dt_s = std::clamp(now_s - last_step_s_, 0.0, kLongestStepS);
  last_step_s_ = now_s;
  sense(now_s, inputs);
  const bool still = commands_.applied().twist == Twist{} && norm(estimator_->odometry().velocity) < kRestSpeed;
  still_s_ = still ? still_s_ + dt_s : 0;

  handle(now_s, inputs);
  if (settings_.auto_get_up && modes_.due_to_get_up(now_s)) modes_.get_up_unasked(now_s, conditions());
  follow_mode_change();
  if (modes_.mode() == Mode::getting_up)
    get_up_.update(dt_s, *robot_->roll, status().state, radians(settings_.max_stand_up_tilt_deg));
  modes_.update(now_s, conditions());
  follow_mode_change();

  if (modes_.powered()) {
    modes_.trip(now_s, monitor_.fault());
    modes_.trip(now_s, health_.fault());
    if (modes_.mode() != Mode::getting_up) modes_.trip(now_s, guards_.check_tilt(status().state));
    modes_.trip(now_s, guards_.check_height(estimator_->odometry()));
    modes_.trip(now_s, guards_.check(dt_s, status().state, torque_limit_nm_, excused().all()));
  }
  follow_lifting(now_s);
  follow_driving(now_s);
  if (driving_) modes_.trip(now_s, drivers_.receive(now_s, inputs.result));
  follow_mode_change();

  ruling_ = arbitrate(circumstances(now_s));
  commands_.set_ranges(drivers_.traits(ruling_.driver == Seat::limp ? Seat::limp : Seat::walk).commands);
  commands_.update(now_s, dt_s, ruling_.limit, gate_.outlook());
  report(now_s);
  drive(now_s, inputs);
  return outputs_;
}

void Core::handle(double now_s, const Inputs& inputs) {
  for (const VelocityCommand& command : inputs.velocities) commands_.receive(now_s, command);
  if (inputs.posture != nullptr && inputs.posture->valid()) outputs_.status.posture = postures().clamp(*inputs.posture);
  if (const auto sticks = remote_.velocity(commands_.ranges())) commands_.receive(now_s, *sticks);
  for (size_t i = 0; i < std::min(inputs.requests.size(), Outputs::kMaxRequests); ++i) {
    outputs_.verdicts[i] = modes_.handle(now_s, inputs.requests[i], conditions());
    if (inputs.requests[i] == Request::reset && outputs_.verdicts[i] == Verdict::accepted)
      outputs_.status.damage.failed = settings_.dead_joints;
    if (inputs.requests[i] == Request::emergency_stop && inputs.ownership == Ownership::shadow)
      outputs_.verdicts[i] = Verdict::shadow;
    if (inputs.requests[i] == Request::reset_odometry && outputs_.verdicts[i] == Verdict::accepted) {
      estimator_->restart();
      grid_ = {};
      edge_beside_ = false;
      grid_time_s_ = -HUGE_VAL;
    }
    follow_mode_change();
  }
  if (const auto keys = remote_.request()) modes_.handle(now_s, *keys, conditions());
  // A stop wins over a reset in the same step, whichever came first.
  if (std::ranges::count(inputs.requests, Request::emergency_stop) > 0) modes_.trip(now_s, Trip::operator_stop);
  if (inputs.ownership == Ownership::second_writer) modes_.trip(now_s, Trip::second_writer);
  if (inputs.ownership == Ownership::guardian) modes_.trip(now_s, Trip::guardian);
  if (inputs.ownership == Ownership::mute) modes_.trip(now_s, Trip::write_failed);
}

const Outputs& Core::catch_up(const RobotState& state) {
  take_in(last_step_s_, state);
  outputs_.job.reset();
  return outputs_;
}

void Core::take_in(double now_s, const RobotState& state) {
  if (!monitor_.accept(state)) return;
  Status& status = outputs_.status;
  estimator_->distrust(status.damage.all());
  estimator_->update(robot_time_s(status.state, state, now_s - status.state_time_s), state);
  status.state = state;
  status.state_time_s = now_s;
}

void Core::sense(double now_s, const Inputs& inputs) {
  Status& status = outputs_.status;
  status.ownership = inputs.ownership;
  monitor_.count_step();
  if (inputs.state != nullptr) take_in(now_s, *inputs.state);
  if (monitor_.fault() == Trip::none) {
    const bool commanding = inputs.ownership == Ownership::owned || inputs.ownership == Ownership::unguarded;
    if (commanding && status.state_time_s == now_s) watch_motors();
    health_.update(status.state.health, commanding, excused());
    remote_.update(status.state.remote);
  }
  if (inputs.grid != nullptr && inputs.grid->valid()) {
    grid_ = *inputs.grid;
    grid_time_s_ = now_s - grid_.age_s;
  }
  if (needs_map_ && now_s + kTimeSlackS >= gate_time_s_ + kGatePeriodS) {
    gate_time_s_ = now_s;
    gate_.update(now_s, map_view(now_s), commands_.applied().requested);
  }
}

/// A policy can make do without one limb. Trouble in another is left to the guards.
void Core::watch_motors() {
  Damage& damage = outputs_.status.damage;
  const JointSet silent = watch_.update(outputs_.motors, status().state);
  for (int j = 0; j < robot_->joints; ++j) {
    const bool flagged = settings_.limp_on_motor_fault && status().state.health.motor_errors[j] != 0;
    if (has(damage.all(), j) || !(flagged || has(silent, j))) continue;
    const int size = robot_->joints_per_limb;
    const JointSet limb = (only(size) - 1) * only(j / size * size);
    if ((damage.all() & ~limb) == 0) {
      damage.failed |= only(j);
    } else if (settings_.limp_on_motor_fault && modes_.powered()) {
      modes_.trip(last_step_s_, Trip::motor_error);
    }
  }
}

/// The joints whose readings and flags the guards pass over.
Damage Core::excused() const {
  const bool copes = settings_.limp_on_motor_fault && drivers_.fit(last_step_s_, Seat::limp);
  return {settings_.lost_joints, copes ? status().damage.failed : settings_.dead_joints};
}

/// No fixed pose stands on two or three legs, and a policy for damage is never told that all four are there.
bool Core::must_balance() const {
  const int limp = drivers_.seats().limp;
  return robot_->must_balance || limp == 0 || (limp != Seats::kEmpty && excused().all() != 0);
}

MapView Core::map_view(double now_s) const {
  return {&grid_, now_s - grid_time_s_, estimator_->odometry().pose, estimator_->odometry().ground_z};
}

ModeMachine::Conditions Core::conditions() const {
  const Odometry& odometry = estimator_->odometry();
  const Ownership ownership = status().ownership;
  // A fixed pose waits until the command has ramped down to zero, however slow that is set to be.
  const bool level = odometry.unevenness_m < robot_->level_soles_m && commands_.applied().twist == Twist{};
  return {.has_state = monitor_.fault() == Trip::none,
          .upright = odometry.pose.orientation.tilt() <= radians(settings_.max_stand_up_tilt_deg),
          .level = level,
          .at_rest = still_s_ >= kRestTimeS,
          .unfolded = robot_->unfolded(status().state.q),
          .owner = ownership == Ownership::owned || ownership == Ownership::shadow || ownership == Ownership::unguarded,
          .faulty = health_.fault() != Trip::none,
          .remote_lost = remote_.lost(),
          .must_rest = health_.must_rest() || ownership == Ownership::unguarded,
          .can_roll = robot_->roll != nullptr,
          .edge_beside = edge_beside_,
          .roll = get_up_.progress()};
}

void Core::follow_mode_change() {
  if (modes_.mode() == followed_mode_) return;
  // Between two fixed poses the blend starts from the last targets. Otherwise it starts from the measured angles.
  const bool was_posing = followed_mode_ == Mode::standing_up || followed_mode_ == Mode::standing;
  entry_pose_rad_ = was_posing && !must_balance() && outputs_.motors.kp[0] > 0 ? outputs_.motors.q : status().state.q;
  const bool was_up = followed_mode_ == Mode::walking || followed_mode_ == Mode::standing;
  followed_mode_ = modes_.mode();
  if (!modes_.powered()) guards_.reset();
  if (followed_mode_ == Mode::getting_up) get_up_.start(status().state.q);
  if (was_up && !modes_.powered()) {
    const Odometry& odometry = estimator_->odometry();
    const Pose level{{odometry.pose.position.x, odometry.pose.position.y, odometry.ground_z + kStandingM}, {}};
    edge_beside_ = edge_beside({&grid_, 0, level, odometry.ground_z}, settings_.max_drop_height_m);
  }
  if (followed_mode_ == Mode::standing) edge_beside_ = false;
  if (!modes_.powered() || !must_balance()) driving_ = false;
}

/// A biped's controller takes over at once, and a limper from the crouch.
void Core::follow_driving(double now_s) {
  const Mode mode = modes_.mode();
  const bool rises = mode == Mode::standing_up && (robot_->must_balance || now_s >= modes_.entered_s() + kTuckS);
  const bool drives = mode == Mode::walking ? !lifted_ : must_balance() && (rises || mode == Mode::standing);
  if (drives && !driving_) drivers_.start(now_s, rises ? status().state.q : stand_pose_rad_);
  driving_ = drives;
}

Circumstances Core::circumstances(double now_s) const {
  const auto candidate = [&](Seat seat) {
    if (!drivers_.fit(now_s, seat)) return Candidate{};
    return Candidate{
        .fit = true, .needs_map = drivers_.traits(seat).needs_map, .is_walker = drivers_.seats()[seat] == 0};
  };
  return {.walk = candidate(Seat::walk),
          .fallback = candidate(Seat::fallback),
          .limp = candidate(Seat::limp),
          .map = gate_.state(),
          .damaged = excused().all() != 0,
          .walking = modes_.mode() == Mode::walking,
          .lifted = lifted_ || now_s < set_down_s_ + kSetDownS,
          .halted = modes_.halted(),
          .remote_lost = remote_.lost()};
}

void Core::drive(double now_s, const Inputs& inputs) {
  const double elapsed_s = now_s - modes_.entered_s();
  const auto pose = [&](const Joints& from, const Joints& to, double progress) {
    servo(blend(from, to, progress), same_for_each(robot_->joints, settings_.pose_kp),
          same_for_each(robot_->joints, settings_.pose_kd), torque_limit_nm_);
  };
  outputs_.status.checked_joint = -1;
  outputs_.job.reset();
  if (driving_) return run_controller(now_s, inputs);
  switch (modes_.mode()) {
    case Mode::passive:
    case Mode::emergency:
      outputs_.motors = robot_->safe_stop(settings_.damping_kd);
      break;
    case Mode::standing_up:
      if (elapsed_s < kTuckS) {
        pose(entry_pose_rad_, robot_->crouch_rad, elapsed_s / kTuckS);
      } else {
        pose(robot_->crouch_rad, stand_pose_rad_, (elapsed_s - kTuckS) / (ModeMachine::kStandUpS - kTuckS));
      }
      break;
    case Mode::standing:
      pose(entry_pose_rad_, stand_pose_rad_, elapsed_s / kSettleIntoStandS);
      break;
    case Mode::lying_down:
      pose(entry_pose_rad_, robot_->crouch_rad, elapsed_s / ModeMachine::kLieDownS);
      break;
    case Mode::walking:  // and lifted
      servo(blend(entry_pose_rad_, stand_pose_rad_, (now_s - lifted_s_) / kSettleIntoStandS), drivers_.traits().hold_kp,
            drivers_.traits().hold_kd, torque_limit_nm_);
      break;
    case Mode::getting_up:
      pose(get_up_.targets_rad(), get_up_.targets_rad(), 1);
      break;
    case Mode::checking_joints:
      move_hung(joint_check(*robot_, entry_pose_rad_, elapsed_s));
      break;
    case Mode::exciting:
      move_hung(sweep(*robot_, entry_pose_rad_, elapsed_s));
      break;
  }
}

void Core::run_controller(double now_s, const Inputs& inputs) {
  Situation situation = situation_of(status(), map_view(now_s), inputs.external);
  situation.feet_down = estimator_->feet_down();
  const Drivers::Output output = drivers_.step(now_s, situation, ruling_.driver);
  outputs_.motors = output.motors;
  if (is_sound(outputs_.motors, robot_->joints)) {
    limit(torque_limit_nm_);
    outputs_.job = output.job;
  } else {
    outputs_.motors = robot_->safe_stop(settings_.damping_kd);
    modes_.trip(now_s, Trip::invalid_action);
    follow_mode_change();
    report(now_s);
  }
}

void Core::move_hung(const HungMotion& motion) {
  Joints limit_nm{};
  for (int j = 0; j < robot_->joints; ++j) limit_nm[j] = std::min(motion.torque_limit_nm, torque_limit_nm_[j]);
  servo(motion.targets_rad, same_for_each(robot_->joints, motion.kp), same_for_each(robot_->joints, motion.kd),
        limit_nm);
  outputs_.status.checked_joint = static_cast<int8_t>(motion.checked_joint);
}

/// In the air a policy only flails, so the legs hold the standing pose, and it starts afresh on the ground.
void Core::follow_lifting(double now_s) {
  const bool lifted = modes_.mode() == Mode::walking && estimator_->odometry().footing == Footing::lifted;
  if (lifted && !lifted_) {
    entry_pose_rad_ = status().state.q;
    lifted_s_ = now_s;
  }
  if (lifted_ && !lifted && modes_.mode() == Mode::walking) set_down_s_ = now_s;
  lifted_ = lifted;
}

void Core::servo(const Joints& targets_rad, const Joints& kp, const Joints& kd, const Joints& limit_nm) {
  outputs_.motors = {.q = targets_rad, .kp = kp, .kd = kd};
  limit(limit_nm);
}

/// A broken motor is asked for nothing, so that it does not wake up with a jerk.
void Core::limit(const Joints& limit_nm) {
  MotorCommand& motors = outputs_.motors;
  limit_torque(motors, status().state, limit_nm, robot_->joints);
  const JointSet broken = excused().all();
  for (int j = 0; j < robot_->joints && broken != 0; ++j)
    if (has(broken, j)) motors.kp[j] = motors.kd[j] = motors.torque[j] = 0;
}

void Core::each_state(Archive& visit) {
  const auto parts = [&](auto&... part) { (part.each_state(visit), ...); };
  parts(monitor_, guards_, health_, watch_, get_up_, remote_, *estimator_, commands_, gate_, drivers_, modes_);
  visit(grid_, grid_time_s_, last_step_s_, gate_time_s_, still_s_, lifted_, driving_, edge_beside_, lifted_s_,
        set_down_s_, followed_mode_, entry_pose_rad_, outputs_.motors, outputs_.status);
}

void Core::report(double now_s) {
  Status& status = outputs_.status;
  status.mode = modes_.mode();
  status.trip = modes_.cause();
  status.has_state = monitor_.fault() == Trip::none;
  status.halted = modes_.halted();
  status.holding_on_uneven_ground = modes_.holding_on_uneven_ground();
  status.driver = ruling_.driver;
  status.limping = ruling_.driver == Seat::limp && drivers_.seats().limp != 0;
  status.degraded = ruling_.driver == Seat::fallback;
  status.map = needs_map_ ? gate_.state() : MapState::unused;
  status.map_age_s = now_s - grid_time_s_;
  status.map_coverage = gate_.coverage();
  status.command = commands_.applied();
  status.odometry = estimator_->odometry();
  status.late_results = drivers_.late_results();
  status.rejected_states = monitor_.rejected();
  status.heat = health_.heat();
  status.battery = health_.battery();
  status.remote_lost = remote_.lost();
  status.fallback_failed = drivers_.seats().fallback != Seats::kEmpty && !drivers_.fit(now_s, Seat::fallback);
  outputs_.operator_stop = modes_.operator_stop();
}

}  // namespace go2
