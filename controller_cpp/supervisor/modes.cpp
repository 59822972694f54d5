#include "supervisor/modes.hpp"

#include "supervisor/hung_motions.hpp"

namespace go2 {
namespace {

/// After a `resume`, a robot that must rest follows commands for this long, to get off the stairs.
constexpr double kExcusedS = 10;

/// A fall is over after this long.
constexpr double kFallS = 0.8;
/// Falls that come sooner than this after getting up are in a row, and too many mean that it cannot walk here.
constexpr double kWalkedOnS = 10;
constexpr uint32_t kMostFalls = 3;
/// A robot that has rolled over has its legs tucked in already.
constexpr double kTuckedS = 0.8 * ModeMachine::kTuckS;
/// Under this tilt a robot lies on its belly, and beyond it on its side or its back.
constexpr double kOnItsBellyRad = radians(50);

/// A falling robot may strain a joint before it has tilted far enough for that guard.
bool may_come_of_a_fall(Trip cause) { return cause == Trip::joint_limit || cause == Trip::torque; }

/// These causes replace an earlier one, since they mean that our damping may not be reaching the motors.
bool concerns_ownership(Trip cause) {
  return cause == Trip::second_writer || cause == Trip::guardian || cause == Trip::write_failed;
}

/// After these the robot is still upright, and can still be sensed and commanded.
bool leaves_time_to_sink(Trip cause) {
  constexpr std::array kCauses{Trip::joint_limit, Trip::torque,     Trip::invalid_action, Trip::late_inference,
                               Trip::motor_error, Trip::motor_lost, Trip::no_plan,        Trip::motor_dead};
  return std::ranges::count(kCauses, cause) > 0;
}

/// For a walking robot that is asked for a fixed pose.
Verdict judge_feet(const ModeMachine::Conditions& conditions) {
  return conditions.at_rest && !conditions.level ? Verdict::uneven_ground : Verdict::accepted;
}

Verdict only_if(bool possible) { return possible ? Verdict::accepted : Verdict::wrong_mode; }

}  // namespace

ModeMachine::ModeMachine(const RobotSpec& robot, const CoreSettings& settings)
    : robot_(&robot), upright_rad_(radians(settings.max_stand_up_tilt_deg)), gets_up_unasked_(settings.auto_get_up) {}

Verdict ModeMachine::judge_power(const Conditions& conditions) const {
  if (!conditions.has_state) return Verdict::no_state;
  if (!conditions.owner) return Verdict::not_owner;
  if (conditions.faulty || conditions.must_rest) return Verdict::unfit;
  return conditions.remote_lost ? Verdict::no_remote : Verdict::accepted;
}

/// Whether the ground lets a lying robot rise, however it goes about that. Unless the ground is known to be level,
/// a robot that lies aslant on its belly may well be on stairs.
Verdict ModeMachine::judge_rising(const Conditions& conditions) const {
  if (const Verdict power = judge_power(conditions); power != Verdict::accepted) return power;
  const bool aslant = conditions.tilt_rad > upright_rad_ / 2 && conditions.tilt_rad < kOnItsBellyRad;
  const bool suspect = conditions.ground != Underfoot::level && aslant && !robot_->must_balance;
  return conditions.ground == Underfoot::uneven || suspect ? Verdict::on_stairs : Verdict::accepted;
}

Verdict ModeMachine::judge_stand(const Conditions& conditions) const {
  if (mode_ == Mode::walking) return judge_feet(conditions);
  if (mode_ != Mode::passive) return only_if(mode_ == Mode::standing_up || mode_ == Mode::standing);
  const bool only_tilted = judge_power(conditions) == Verdict::accepted && conditions.ground != Underfoot::uneven;
  return only_tilted && !upright(conditions) ? Verdict::tilted : judge_rising(conditions);
}

Verdict ModeMachine::judge_get_up(const Conditions& conditions) const {
  if (mode_ == Mode::emergency && (operator_stop_ || !fell_)) return Verdict::in_emergency;
  if (mode_ == Mode::getting_up) return Verdict::accepted;
  if (powered() || robot_->roll == nullptr) return Verdict::wrong_mode;
  const Verdict rising = judge_rising(conditions);
  const bool must_roll = !upright(conditions);
  if (rising != Verdict::accepted) return rising;
  return must_roll && conditions.ground == Underfoot::beside_an_edge ? Verdict::edge_beside : Verdict::accepted;
}

Verdict ModeMachine::judge_lie_down(const Conditions& conditions) const {
  if (robot_->must_balance && powered()) return Verdict::cannot_lie;
  return mode_ == Mode::walking && !conditions.damaged ? judge_feet(conditions) : Verdict::accepted;
}

Verdict ModeMachine::judge_hung_motion(const Conditions& conditions) const {
  if (mode_ != Mode::passive || robot_->must_balance) return Verdict::wrong_mode;
  const Verdict power = judge_power(conditions);
  return power == Verdict::accepted && !upright(conditions) ? Verdict::tilted : power;
}

Verdict ModeMachine::judge_reset(const Conditions& conditions) const {
  if (mode_ != Mode::emergency) return only_if(mode_ == Mode::passive);
  return conditions.owner ? Verdict::accepted : Verdict::not_owner;
}

Verdict ModeMachine::judge(Request request, const Conditions& conditions) const {
  const bool latched = mode_ == Mode::emergency;
  switch (request) {
    case Request::stand:
      return latched ? Verdict::in_emergency : judge_stand(conditions);
    case Request::walk:
      return latched ? Verdict::in_emergency : only_if(on_its_feet());
    case Request::lie_down:
      return latched ? Verdict::in_emergency : judge_lie_down(conditions);
    case Request::check_joints:
    case Request::excite:
      return latched ? Verdict::in_emergency : judge_hung_motion(conditions);
    case Request::get_up:
      return judge_get_up(conditions);
    case Request::reset:
      return judge_reset(conditions);
    case Request::reset_odometry:
      return only_if(!powered() && !sinking_);
    case Request::resume:
      return conditions.remote_lost && on_its_feet() ? Verdict::no_remote : Verdict::accepted;
    case Request::halt:
    case Request::emergency_stop:
    case Request::sink:
      break;
  }
  return Verdict::accepted;
}

Verdict ModeMachine::handle(double now_s, Request request, const Conditions& conditions) {
  if (request != Request::resume && request != Request::walk) walks_on_ = false;
  const Verdict verdict = judge(request, conditions);
  if (verdict == Verdict::accepted || verdict == Verdict::uneven_ground) carry_out(now_s, request, conditions);
  return verdict;
}

void ModeMachine::enter(double now_s, Mode mode) {
  mode_ = goal_ = mode;
  entered_s_ = settled_s_ = now_s;
  alarm_ = sinking_ = false;
  if (mode != Mode::emergency) cause_ = Trip::none;
  ++entries_;
}

void ModeMachine::sink(double now_s, Mode mode) {
  enter(now_s, mode);
  sinking_ = true;
}

void ModeMachine::carry_out(double now_s, Request request, const Conditions& conditions) {
  switch (request) {
    case Request::stand:
      if (mode_ == Mode::passive) enter(now_s, Mode::standing_up);
      if (mode_ == Mode::walking) goal_ = Mode::standing;
      break;
    case Request::walk:
      if (mode_ == Mode::standing) enter(now_s, Mode::walking);
      goal_ = Mode::walking;
      alarm_ = false;
      break;
    case Request::lie_down:
      rest(now_s, conditions);
      break;
    case Request::sink:
      if (on_its_feet()) robot_->must_balance ? enter(now_s, Mode::passive) : sink(now_s, Mode::lying_down);
      break;
    case Request::get_up:
      if (mode_ != Mode::getting_up) enter(now_s, Mode::getting_up);
      break;
    case Request::check_joints:
      enter(now_s, Mode::checking_joints);
      break;
    case Request::excite:
      enter(now_s, Mode::exciting);
      break;
    case Request::halt:
      halted_ = true;
      if (scripted()) enter(now_s, Mode::passive);
      break;
    case Request::resume:
      if (alarm_) excused_until_s_ = now_s + kExcusedS;
      halted_ = alarm_ = false;
      goal_ = mode_;
      break;
    case Request::emergency_stop:
      trip(now_s, Trip::operator_stop, conditions);
      break;
    case Request::reset:
      operator_stop_ = false;
      runaway_ = Runaway::none;
      if (mode_ == Mode::emergency) enter(now_s, Mode::passive);
      break;
    case Request::reset_odometry:
      break;
  }
}

/// On three legs the robot may tip over as it comes to rest, or as it lowers itself slowly.
void ModeMachine::lie_down(double now_s, const Conditions& conditions) {
  conditions.damaged ? sink(now_s, Mode::lying_down) : enter(now_s, Mode::lying_down);
}

/// Begins to lay the robot down, from any mode. One that cannot lie only halts.
void ModeMachine::rest(double now_s, const Conditions& conditions) {
  if (robot_->must_balance) {
    halted_ = halted_ || powered();
  } else if (mode_ == Mode::walking && !conditions.damaged) {
    goal_ = Mode::lying_down;
  } else if (on_its_feet() || mode_ == Mode::standing_up) {
    lie_down(now_s, conditions);
  } else if (scripted()) {
    enter(now_s, Mode::passive);
  }
}

void ModeMachine::trip(double now_s, Trip cause, const Conditions& conditions) {
  if (cause == Trip::none) return;
  operator_stop_ = operator_stop_ || cause == Trip::operator_stop;
  if (mode_ == Mode::emergency && !concerns_ownership(cause)) {
    sinking_ = sinking_ && leaves_time_to_sink(cause);
    return;
  }
  walks_on_ = cause == Trip::tilt && mode_ == Mode::walking && !halted();
  if (walks_on_) falls_ = now_s - entered_s_ < kWalkedOnS ? falls_ + 1 : 1;
  fell_ = cause == Trip::tilt || cause == Trip::still_down || (mode_ == Mode::getting_up && may_come_of_a_fall(cause));
  // Damped on a descent, the robot pitches over its front legs.
  const bool could_tumble = (on_its_feet() || sinking_) && conditions.ground != Underfoot::level;
  const bool sinks = could_tumble && !robot_->must_balance && leaves_time_to_sink(cause);
  sinks ? sink(now_s, Mode::emergency) : enter(now_s, Mode::emergency);
  cause_ = cause;
}

void ModeMachine::rescue(Runaway cause) {
  if (cause == Runaway::none || runaway_ != Runaway::none) return;
  runaway_ = cause;
  halted_ = true;
}

/// There is one try for each fall.
void ModeMachine::get_up_unasked(double now_s, const Conditions& conditions) {
  const bool due = walks_on_ && mode_ == Mode::emergency && falls_ <= kMostFalls && now_s > entered_s_ + kFallS;
  if (!gets_up_unasked_ || !due) return;
  walks_on_ = judge_get_up(conditions) == Verdict::accepted;
  if (walks_on_) enter(now_s, Mode::getting_up);
}

void ModeMachine::follow_script(double now_s, const Conditions& conditions) {
  const double elapsed_s = now_s - entered_s_;
  if (sinking_ && elapsed_s >= kSinkS) {
    sinking_ = false;
    if (mode_ == Mode::lying_down) enter(now_s, Mode::passive);
  } else if ((scripted() && conditions.remote_lost) || (mode_ == Mode::lying_down && elapsed_s >= kLieDownS)) {
    enter(now_s, Mode::passive);
  } else if (moving_hung()) {
    const bool on_the_ground = elapsed_s >= kUnfoldS && !conditions.unfolded;
    const double duration_s = mode_ == Mode::exciting ? sweep_duration_s() : joint_check_duration_s(robot_->joints);
    if (on_the_ground || elapsed_s >= duration_s) enter(now_s, Mode::passive);
  } else if (mode_ == Mode::standing_up && elapsed_s >= kStandUpS) {
    enter(now_s, walks_on_ ? Mode::walking : Mode::standing);
  } else if (mode_ == Mode::getting_up && elapsed_s > 0) {
    if (conditions.roll == GetUp::Progress::upright) enter(now_s - kTuckedS, Mode::standing_up);
    if (conditions.roll == GetUp::Progress::exhausted) trip(now_s, Trip::still_down, conditions);
  }
}

void ModeMachine::approach_goal(double now_s, const Conditions& conditions) {
  if (goal_ == mode_) {
    settled_s_ = now_s;
    return;
  }
  if (!conditions.at_rest && now_s - settled_s_ <= kComeToRestS) return;
  alarm_ = !conditions.level;
  if (alarm_) return;
  goal_ == Mode::lying_down ? lie_down(now_s, conditions) : enter(now_s, goal_);
}

void ModeMachine::update(double now_s, const Conditions& conditions) {
  // A remote that comes back may have its sticks pushed, or may be in other hands.
  if (conditions.remote_lost && on_its_feet()) halted_ = true;
  const bool still_falling = mode_ == Mode::emergency && now_s < entered_s_ + kFallS + kSinkS;
  if (still_falling && may_come_of_a_fall(cause_) && conditions.tilt_rad > kOnItsBellyRad) fell_ = true;
  get_up_unasked(now_s, conditions);
  if (conditions.must_rest && now_s > excused_until_s_) rest(now_s, conditions);
  follow_script(now_s, conditions);
  if (mode_ == Mode::walking || mode_ == Mode::passive) walks_on_ = false;
  approach_goal(now_s, conditions);
}

}  // namespace go2
