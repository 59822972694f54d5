#include "supervisor/core.hpp"

#include "common/archive.hpp"
#include "estimation/robot_clock.hpp"
#include "supervisor/torque_limiter.hpp"

namespace go2 {
namespace {

constexpr double kLongestStepS = 0.02;
constexpr double kRestSpeed = 0.08, kRestTimeS = 0.4;
/// A robot that has been set down stands for this long before it follows commands again.
constexpr double kSetDownS = 1;
constexpr double kLameMapErrorM = 0.05;

std::vector<Team> only_team(Controllers controllers, const Seats& seats) {
  std::vector<Team> teams;
  teams.push_back({std::move(controllers), seats});
  return teams;
}

Trip trip_for(Ownership ownership) {
  if (ownership == Ownership::second_writer) return Trip::second_writer;
  if (ownership == Ownership::guardian) return Trip::guardian;
  return ownership == Ownership::mute ? Trip::write_failed : Trip::none;
}

}  // namespace

Core::Core(const RobotSpec& robot, const CoreSettings& settings, Controllers controllers, const Seats& seats)
    : Core(robot, settings, only_team(std::move(controllers), seats)) {}

Core::Core(const RobotSpec& robot, const CoreSettings& settings, std::vector<Team> policies)
    : robot_(&robot),
      settings_(settings),
      roster_(std::move(policies), robot.joints),
      monitor_(settings),
      guards_(robot, settings),
      health_(robot.joints, settings),
      motor_watch_(robot, copes_with_faults()),
      runaway_(robot.joints),
      headway_(settings.blocked_time_s),
      remote_(settings),
      estimator_(robot.make_estimator()),
      commands_(settings, drivers().traits().commands),
      lookout_(settings),
      poses_(robot, settings),
      modes_(robot, settings) {
  follow_policy();
  outputs_.status.robot = robot.kind;
  outputs_.status.damage = {settings.lost_joints, settings.dead_joints};
}

const Outputs& Core::step(double now_s, const Inputs& inputs) {
  const double dt_s = std::clamp(now_s - last_step_s_, 0.0, kLongestStepS);
  last_step_s_ = now_s;
  sense(now_s, dt_s, inputs);
  handle(now_s, inputs);
  modes_.update(now_s, conditions());
  guard(now_s, dt_s, inputs);
  follow_crossfade(dt_s);
  follow_choice(now_s);
  follow_mode(now_s, dt_s);
  decide(now_s, dt_s);
  report(now_s);
  drive(now_s, inputs);
  return outputs_;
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
  estimator_->scale_travel(settings_.odometry_scale);
  estimator_->update(robot_time_s(status.state, state, now_s - status.state_time_s), state);
  status.state = state;
  status.state_time_s = now_s;
}

void Core::sense(double now_s, double dt_s, const Inputs& inputs) {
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
  const bool still = commands_.applied().twist == Twist{} && norm(odometry().velocity) < kRestSpeed;
  still_s_ = still && !crossfade_.active() ? still_s_ + dt_s : 0;

  if (inputs.grid != nullptr && inputs.grid->valid()) lookout_.take(now_s, *inputs.grid);
  if (uses_map()) lookout_.update(now_s, odometry(), commands_.applied().requested, abilities());
  const MapView map = map_view(now_s);
  if (modes_.on_its_feet()) {
    ground_.stand(dt_s, odometry(), uses_map() ? &map : nullptr, runaway_.shoved());
    if (status.posture != Posture{})
      level_.update(dt_s, odometry(), commands_.applied().twist, uses_map() ? &map : nullptr, lookout_.ahead());
  } else if (!modes_.powered()) {
    ground_.lie(dt_s, odometry(), status.state);
  }
}

void Core::watch_motors() {
  const JointSet silent = motor_watch_.update(outputs_.motors, status().state, !driving_);
  for (int j = 0; j < robot_->joints; ++j) {
    const bool flagged = settings_.limp_on_motor_fault && status().state.health.motor_errors[j] != 0;
    if (flagged || has(silent, j)) outputs_.status.damage.failed |= only(j) & ~settings_.lost_joints;
  }
}

/// A policy can make do without one limb, on ground that it can take.
Trip Core::judge_damage() const {
  const Damage& damage = status().damage;
  if (damage.failed == settings_.dead_joints) return Trip::none;
  const int size = robot_->joints_per_limb;
  const JointSet first_limb = (only(size) - 1) << (std::countr_zero(damage.all()) / size * size);
  const bool one_limb = (damage.all() & ~first_limb) == 0;
  const bool takes_over = drivers().seats().limp != 0 && ruling_.driver != Seat::limp;
  const bool on_stairs = ground_.underfoot() == Underfoot::uneven && takes_over;
  return copes_with_faults() && one_limb && !on_stairs ? Trip::none : Trip::motor_dead;
}

/// A policy that was chosen for a damaged robot goes on with a dead motor, whatever the setting.
bool Core::copes_with_faults() const {
  const int limp = drivers().seats().limp;
  return limp == 0 || (limp != Seats::kEmpty && settings_.limp_on_motor_fault);
}

/// The joints whose readings and flags the guards pass over.
Damage Core::excused() const {
  const bool limps = settings_.limp_on_motor_fault && drivers().seats().limp != Seats::kEmpty;
  return {settings_.lost_joints, limps ? status().damage.failed : settings_.dead_joints};
}

/// No fixed pose stands on two or three legs, and a policy for damage does its own standing on four too.
bool Core::must_balance() const {
  const int limp = drivers().seats().limp;
  return robot_->must_balance || limp == 0 || (limp != Seats::kEmpty && excused().all() != 0);
}

/// Those of the controller that drives.
Abilities Core::abilities() const {
  // The walker may have led the robot onto stairs that the fallback cannot take. A person may bring it off them.
  const bool stranded = ruling_.driver == Seat::fallback && ground_.underfoot() == Underfoot::uneven;
  const bool led_off = stranded && is_a_person(commands_.applied().source);
  Abilities able = drivers().traits(led_off ? Seat::walk : ruling_.driver).abilities;
  // A lame robot's odometry bobs, which puts low steps into a level floor.
  if (excused().all() != 0) able.step_m += kLameMapErrorM;
  able.drop_m = std::min(able.drop_m, settings_.max_drop_height_m);
  return able;
}

ModeMachine::Conditions Core::conditions() const {
  const Ownership ownership = status().ownership;
  // A fixed pose waits until the command has ramped down to zero, however slow that is set to be.
  const bool level = odometry().unevenness_m < robot_->level_soles_m && commands_.applied().twist == Twist{};
  return {.has_state = monitor_.fault() == Trip::none,
          .tilt_rad = odometry().pose.orientation.tilt(),
          .level = level,
          .ground = ground_.underfoot(),
          .at_rest = still_s_ >= kRestTimeS,
          .unfolded = robot_->unfolded(status().state.q),
          .owner = ownership == Ownership::owned || ownership == Ownership::shadow || ownership == Ownership::unguarded,
          .faulty = health_.fault() != Trip::none,
          .damaged = status().damage.all() != 0,
          .remote_lost = remote_.lost(),
          .must_rest = health_.must_rest() || ownership == Ownership::unguarded,
          .roll = poses_.roll_progress()};
}

void Core::handle(double now_s, const Inputs& inputs) {
  for (const VelocityCommand& command : inputs.velocities) commands_.receive(now_s, command);
  if (inputs.posture != nullptr && inputs.posture->valid()) outputs_.status.posture = postures().clamp(*inputs.posture);
  if (const auto sticks = remote_.velocity(commands_.ranges())) commands_.receive(now_s, *sticks);
  for (size_t i = 0; i < std::min(inputs.requests.size(), Outputs::kMaxRequests); ++i)
    outputs_.verdicts[i] = handle(now_s, inputs.requests[i]);
  if (const auto keys = remote_.request()) handle(now_s, *keys);
  // A stop wins over a reset in the same step, whichever came first.
  if (std::ranges::count(inputs.requests, Request::emergency_stop) > 0) trip(now_s, Trip::operator_stop);
  trip(now_s, trip_for(inputs.ownership));
  if (!inputs.policy) return;
  outputs_.policy_verdict = judge_switch(now_s, *inputs.policy);
  if (outputs_.policy_verdict == Verdict::accepted) roster_.line_up(now_s, *inputs.policy);
}

Verdict Core::handle(double now_s, Request request) {
  const Verdict verdict = modes_.handle(now_s, request, conditions());
  if (verdict != Verdict::accepted) return verdict;
  if (request == Request::reset) outputs_.status.damage.failed = settings_.dead_joints;
  if (request == Request::reset_odometry) {
    estimator_->restart();
    lookout_.forget();
    ground_ = {};
  }
  return request == Request::emergency_stop && status().ownership == Ownership::shadow ? Verdict::shadow : verdict;
}

void Core::trip(double now_s, Trip cause) {
  if (cause != Trip::none) modes_.trip(now_s, cause, conditions());
}

void Core::guard(double now_s, double dt_s, const Inputs& inputs) {
  if (!modes_.powered() && !modes_.sinking()) return guards_.reset();
  const RobotState& state = status().state;
  trip(now_s, monitor_.fault());
  trip(now_s, health_.fault());
  trip(now_s, judge_damage());
  if (modes_.mode() != Mode::getting_up) trip(now_s, guards_.check_tilt(state));
  trip(now_s, guards_.check_height(odometry()));
  trip(now_s, guards_.check(dt_s, state, torque_limit_nm_, excused().all()));
  if (!driving_ || !modes_.powered()) return;
  trip(now_s, drivers().receive(now_s, inputs.result));
  const double leaning_rad = std::hypot(status().posture.roll_rad, status().posture.pitch_rad);
  const Runaway runaway = runaway_.update(
      dt_s, state, odometry(), {commands_.applied().twist, leaning_rad, guards_.strain(), headway_.stalled()});
  // In a shadow run it is not our controller that moves the robot.
  const bool can_be_rescued = drivers().fit(now_s, Seat::rescue) && status().damage.all() == 0;
  if (can_be_rescued && modes_.on_its_feet() && inputs.ownership != Ownership::shadow) modes_.rescue(runaway);
}

/// Sets all that follows from which policy has the robot.
void Core::follow_policy() {
  poses_.stand_as(drivers().traits());
  motor_watch_.set_hasty(copes_with_faults());
  follow_ruling();
}

/// Starts the pose or the controller that the mode calls for.
void Core::follow_mode(double now_s, double dt_s) {
  const Mode mode = modes_.mode();
  const Joints& q = status().state.q;
  if (std::exchange(followed_entries_, modes_.entries()) != modes_.entries()) {
    // Between two fixed poses the blend starts from the last targets. Otherwise it starts from the measured angles.
    const bool was_posing = followed_mode_ == Mode::standing_up || followed_mode_ == Mode::standing;
    const bool goes_on = was_posing && !driving_ && mode != Mode::standing_up;
    poses_.begin(now_s, goes_on ? outputs_.motors.q : q);
    followed_mode_ = mode;
    // From a standing start, or after a stop and a new start within one step.
    if (!must_balance() || mode == Mode::standing_up) driving_ = false;
  }
  if (mode == Mode::getting_up) {
    poses_.roll(dt_s, status().state);
    rolled_ = true;
  }

  // In the air a policy only flails, so the legs hold the standing pose, and it starts afresh on the ground.
  const bool lifted = mode == Mode::walking && odometry().footing == Footing::lifted;
  if (lifted && !lifted_) poses_.begin(now_s, q);
  if (lifted_ && !lifted && mode == Mode::walking) set_down_s_ = now_s;
  lifted_ = lifted;

  // A biped's controller takes over at once, and a limper from the crouch.
  const bool tucked = robot_->must_balance || now_s >= modes_.entered_s() + ModeMachine::kTuckS;
  const bool rises = mode == Mode::standing_up && tucked;
  const bool due = mode == Mode::walking ? !lifted_ : must_balance() && (rises || mode == Mode::standing);
  const bool drives = due && !changing_stance_;
  if (drives && !driving_) {
    drivers().start(now_s, rises || crossfade_.active() ? q : poses_.stand_rad(),
                    arbitrate(circumstances(now_s, drivers())).driver);
    runaway_.reset();
    // It is given the robot early because of a knock, which is none of its doing.
    if (crossfade_.active() && is_knocked(odometry().velocity, status().state.gyro)) runaway_.excuse();
    // After a roll its feet may stand anyhow, so its first steps are rough.
    if (std::exchange(rolled_, false)) runaway_.excuse();
  }
  driving_ = drives;
}

Circumstances Core::circumstances(double now_s, const Drivers& policy) const {
  const auto candidate = [&](Seat seat) {
    if (!policy.fit(now_s, seat)) return Candidate{};
    return Candidate{.fit = true, .needs_map = policy.traits(seat).needs_map, .is_walker = policy.seats()[seat] == 0};
  };
  return {.walk = candidate(Seat::walk),
          .fallback = candidate(Seat::fallback),
          .limp = candidate(Seat::limp),
          .rescue = candidate(Seat::rescue),
          .map = lookout_.gate().state(),
          .damaged = excused().all() != 0,
          .ran_away = modes_.runaway() != Runaway::none,
          .walking = modes_.mode() == Mode::walking,
          .lifted = lifted_ || now_s < set_down_s_ + kSetDownS,
          .halted = modes_.halted(),
          .remote_lost = remote_.lost(),
          .switching = switching()};
}

/// The fallback shares the walker's ranges and limits, since the robot passes between them in mid-stride.
void Core::follow_ruling() {
  const ControllerTraits& traits = drivers().traits(ruling_.driver == Seat::fallback ? Seat::walk : ruling_.driver);
  commands_.set_ranges(traits.commands);
  for (int j = 0; j < robot_->joints; ++j)
    torque_limit_nm_[j] = std::min(traits.torque_limit_nm[j], robot_->rated_torque_nm[j]) * settings_.torque_share;
}

void Core::decide(double now_s, double dt_s) {
  ruling_ = arbitrate(circumstances(now_s, drivers()));
  follow_ruling();
  const bool was_blocked = headway_.blocked();
  if (status().ownership != Ownership::shadow) headway_.update(dt_s, odometry().pose, commands_.applied());
  if (headway_.blocked() && !was_blocked) runaway_.forget_rocking();
  const GroundRules rules{.within_abilities = uses_map() && settings_.ledge_stop,
                          .seen_ground_only = settings_.seen_ground_only,
                          .map_fresh = lookout_.gate().state() != MapState::stale,
                          .blocked = headway_.blocked(),
                          .damaged = excused().all() != 0,
                          .source = commands_.source(now_s)};
  commands_.update(now_s, dt_s, ruling_.limit, leeway_for(lookout_.ahead(), rules));
}

void Core::drive(double now_s, const Inputs& inputs) {
  outputs_.status.checked_joint = -1;
  outputs_.job.reset();
  if (driving_) {
    Situation situation = situation_of(status(), map_view(now_s), inputs.external);
    situation.feet_down = estimator_->feet_down();
    situation.given_rad = estimator_->given_rad();
    situation.on_the_level = level_.level();
    if (needs_help()) situation.posture = {};
    const Drivers::Output output = drivers().step(now_s, situation, ruling_.driver);
    if (is_sound(output.motors, robot_->joints)) {
      outputs_.job = output.job;
      if (outputs_.job) outputs_.job->policy = roster_.place();
      return send(output.motors, HUGE_VAL);
    }
    trip(now_s, Trip::invalid_action);
    crossfade_.end();
    follow_mode(now_s, 0);
    report(now_s);
  }
  const Posing posing = changing_stance_ ? poses_.stand() : poses_.command(now_s, modes_);
  outputs_.status.checked_joint = static_cast<int8_t>(posing.checked_joint);
  outputs_.motors = posing.motors;
  if (modes_.powered() || modes_.sinking()) send(posing.motors, posing.torque_limit_nm);
}

/// A broken motor is asked for nothing, so that it does not wake up with a jerk.
void Core::send(const MotorCommand& command, double most_nm) {
  Joints limit_nm{};
  for (int j = 0; j < robot_->joints; ++j) limit_nm[j] = std::min(most_nm, torque_limit_nm_[j]);
  MotorCommand& motors = outputs_.motors = crossfade_.active() ? crossfade_.mix(command) : command;
  limit_torque(motors, status().state, limit_nm, robot_->joints);
  const JointSet broken = excused().all();
  for (int j = 0; j < robot_->joints && broken != 0; ++j)
    if (has(broken, j)) motors.kp[j] = motors.kd[j] = motors.torque[j] = 0;
}

void Core::each_state(Archive& visit) {
  const auto parts = [&](auto&... part) { (part.each_state(visit), ...); };
  parts(monitor_, guards_, health_, motor_watch_, runaway_, headway_, remote_, *estimator_, commands_, lookout_,
        ground_, level_, poses_, roster_, modes_, crossfade_);
  visit(last_step_s_, still_s_, lifted_, driving_, rolled_, changing_stance_, set_down_s_, ruling_.driver,
        followed_mode_, followed_entries_, torque_limit_nm_, outputs_.motors, outputs_.status);
  if (drivers().seats()[ruling_.driver] == Seats::kEmpty) ruling_ = {};  // from a damaged snapshot
  follow_policy();
}

void Core::report(double now_s) {
  Status& status = outputs_.status;
  status.mode = modes_.mode();
  status.trip = modes_.cause();
  status.runaway = modes_.runaway();
  status.sinking = modes_.sinking();
  status.has_state = monitor_.fault() == Trip::none;
  status.halted = modes_.halted();
  status.holding_on_uneven_ground = modes_.holding_on_uneven_ground();
  status.policy = roster_.place();
  status.switching = switching();
  status.driver = ruling_.driver;
  status.limping = ruling_.driver == Seat::limp && drivers().seats().limp != 0;
  status.degraded = ruling_.driver == Seat::fallback;
  status.map = uses_map() ? lookout_.gate().state() : MapState::unused;
  status.map_age_s = map_view(now_s).age_s;
  status.map_coverage = lookout_.gate().coverage();
  status.ground = ground_.underfoot();
  status.command = commands_.applied();
  status.odometry = odometry();
  status.late_results = roster_.late_results();
  status.rejected_states = monitor_.rejected();
  status.heat = health_.heat();
  status.battery = health_.battery();
  status.remote_lost = remote_.lost();
  status.fallback_failed = drivers().seats().fallback != Seats::kEmpty && !drivers().fit(now_s, Seat::fallback);
  status.walker_failed = !drivers().fit(now_s, Seat::walk);
  const ModeMachine::Conditions now = conditions();
  for (size_t i = 0; i < kRequests; ++i) status.verdicts[i] = modes_.judge(static_cast<Request>(i), now);
  outputs_.operator_stop = modes_.operator_stop();
}

}  // namespace go2
