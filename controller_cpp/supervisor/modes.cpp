#include "supervisor/modes.hpp"

#include "supervisor/hung_motions.hpp"

namespace go2 {
namespace {

/// After a `resume`, a robot that must rest follows commands for this long, to get off the stairs.
constexpr double kExcusedS = 10;

/// A fall is over after this long. One that follows another sooner than the next means that it cannot walk here.
constexpr double kFallS = 0.8, kWalkedOnS = 10;
constexpr uint32_t kMostFalls = 3;
/// A robot that has rolled over has its legs tucked in already.
constexpr double kTuckedS = 0.8 * ModeMachine::kTuckS;

bool comes_of_a_fall(Trip cause) {
  return cause == Trip::tilt || cause == Trip::joint_limit || cause == Trip::torque || cause == Trip::still_down;
}

/// These causes replace an earlier one, since they mean that our damping may not be reaching the motors.
bool concerns_ownership(Trip cause) {
  return cause == Trip::second_writer || cause == Trip::guardian || cause == Trip::write_failed;
}

}  // namespace

void ModeMachine::enter(double now_s, Mode mode) {
  mode_ = goal_ = mode;
  entered_s_ = settled_s_ = now_s;
  alarm_ = false;
}

void ModeMachine::trip(double now_s, Trip cause) {
  operator_stop_ = operator_stop_ || cause == Trip::operator_stop;
  if (cause == Trip::none || (mode_ == Mode::emergency && !concerns_ownership(cause))) return;
  walks_on_ = cause == Trip::tilt && mode_ == Mode::walking && !halted();
  if (walks_on_) falls_ = now_s - entered_s_ < kWalkedOnS ? falls_ + 1 : 1;
  cause_ = cause;
  enter(now_s, Mode::emergency);
}

Verdict ModeMachine::leave_walking(Mode goal, const Conditions& conditions) {
  goal_ = goal;
  return conditions.at_rest && !conditions.level ? Verdict::uneven_ground : Verdict::accepted;
}

Verdict ModeMachine::power_up(double now_s, Mode mode, const Conditions& conditions) {
  if (must_balance_ && mode != Mode::standing_up) return Verdict::wrong_mode;
  if (!conditions.has_state) return Verdict::no_state;
  if (!conditions.owner) return Verdict::not_owner;
  if (conditions.faulty || conditions.must_rest) return Verdict::unfit;
  if (conditions.remote_lost) return Verdict::no_remote;
  if (mode != Mode::getting_up && !conditions.upright) return Verdict::tilted;
  if (mode == Mode::getting_up && conditions.edge_beside) return Verdict::edge_beside;
  cause_ = Trip::none;
  enter(now_s, mode);
  return Verdict::accepted;
}

Verdict ModeMachine::get_up(double now_s, const Conditions& conditions) {
  if (mode_ == Mode::emergency && (operator_stop_ || !comes_of_a_fall(cause_))) return Verdict::in_emergency;
  if (mode_ == Mode::getting_up) return Verdict::accepted;
  return powered() || !conditions.can_roll ? Verdict::wrong_mode : power_up(now_s, Mode::getting_up, conditions);
}

bool ModeMachine::due_to_get_up(double now_s) const {
  return walks_on_ && mode_ == Mode::emergency && falls_ <= kMostFalls && now_s > entered_s_ + kFallS;
}

void ModeMachine::get_up_unasked(double now_s, const Conditions& conditions) {
  walks_on_ = get_up(now_s, conditions) == Verdict::accepted;
}

Verdict ModeMachine::lie_down(double now_s, const Conditions& conditions) {
  if (mode_ == Mode::walking) return leave_walking(Mode::lying_down, conditions);
  if (mode_ == Mode::standing || mode_ == Mode::standing_up) enter(now_s, Mode::lying_down);
  if (scripted()) enter(now_s, Mode::passive);
  return Verdict::accepted;
}

Verdict ModeMachine::stand(double now_s, const Conditions& conditions) {
  if (mode_ == Mode::walking) return leave_walking(Mode::standing, conditions);
  if (mode_ == Mode::lying_down || scripted()) return Verdict::wrong_mode;
  return mode_ == Mode::passive ? power_up(now_s, Mode::standing_up, conditions) : Verdict::accepted;
}

Verdict ModeMachine::handle(double now_s, Request request, const Conditions& conditions) {
  const bool moves = request == Request::stand || request == Request::walk || request == Request::lie_down ||
                     request == Request::check_joints || request == Request::excite;
  if (request != Request::resume && request != Request::walk) walks_on_ = false;
  if (moves && mode_ == Mode::emergency) return Verdict::in_emergency;
  switch (request) {
    case Request::stand:
      return stand(now_s, conditions);
    case Request::walk:
      if (mode_ == Mode::standing) enter(now_s, Mode::walking);
      if (mode_ != Mode::walking) return Verdict::wrong_mode;
      goal_ = Mode::walking;
      alarm_ = false;
      break;
    case Request::lie_down:
      return lie_down(now_s, conditions);
    case Request::get_up:
      return get_up(now_s, conditions);
    case Request::check_joints:
      return mode_ == Mode::passive ? power_up(now_s, Mode::checking_joints, conditions) : Verdict::wrong_mode;
    case Request::excite:
      return mode_ == Mode::passive ? power_up(now_s, Mode::exciting, conditions) : Verdict::wrong_mode;
    case Request::reset_odometry:
      return powered() ? Verdict::wrong_mode : Verdict::accepted;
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
      trip(now_s, Trip::operator_stop);
      break;
    case Request::reset:
      if (mode_ != Mode::emergency) return mode_ == Mode::passive ? Verdict::accepted : Verdict::wrong_mode;
      if (!conditions.owner) return Verdict::not_owner;
      operator_stop_ = false;
      cause_ = Trip::none;
      enter(now_s, Mode::passive);
      break;
  }
  return Verdict::accepted;
}

void ModeMachine::update(double now_s, const Conditions& conditions) {
  if (conditions.must_rest && now_s > excused_until_s_) lie_down(now_s, conditions);
  const double elapsed_s = now_s - entered_s_;
  if (moving_hung()) {
    const bool on_the_ground = elapsed_s >= kUnfoldS && !conditions.unfolded;
    const bool done = elapsed_s >= (mode_ == Mode::exciting ? sweep_duration_s() : joint_check_duration_s(joints_));
    if (on_the_ground || done || conditions.remote_lost) enter(now_s, Mode::passive);
  }
  if (mode_ == Mode::standing_up && elapsed_s >= kStandUpS) enter(now_s, walks_on_ ? Mode::walking : Mode::standing);
  if (mode_ == Mode::walking || mode_ == Mode::passive) walks_on_ = false;
  if (mode_ == Mode::lying_down && (elapsed_s >= kLieDownS || must_balance_)) enter(now_s, Mode::passive);
  if (mode_ == Mode::getting_up) {
    if (conditions.remote_lost) {
      enter(now_s, Mode::passive);
    } else if (conditions.roll == GetUp::Progress::upright) {
      enter(now_s - kTuckedS, Mode::standing_up);
    } else if (conditions.roll == GetUp::Progress::exhausted) {
      trip(now_s, Trip::still_down);
    }
  }
  if (goal_ == mode_) {
    settled_s_ = now_s;
  } else if (conditions.at_rest || now_s - settled_s_ > kComeToRestS) {
    alarm_ = !conditions.level;
    if (conditions.level) enter(now_s, goal_ == Mode::lying_down && must_balance_ ? Mode::passive : goal_);
  }
}

}  // namespace go2
