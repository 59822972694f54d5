#include "core/modes.hpp"

namespace go2 {

void ModeMachine::enter(double now_s, Mode mode) {
  mode_ = goal_ = mode;
  entered_s_ = now_s;
  alarm_ = false;
}

void ModeMachine::trip(double now_s, Trip cause) {
  if (cause == Trip::none || mode_ == Mode::emergency) return;
  cause_ = cause;
  enter(now_s, Mode::emergency);
}

Verdict ModeMachine::leave_walking(Mode goal, const Conditions& conditions) {
  goal_ = goal;
  return conditions.at_rest && !conditions.level ? Verdict::uneven_ground : Verdict::accepted;
}

Verdict ModeMachine::stand(double now_s, const Conditions& conditions) {
  if (mode_ == Mode::walking) return leave_walking(Mode::standing, conditions);
  if (mode_ == Mode::lying_down) return Verdict::wrong_mode;
  if (mode_ == Mode::passive) {
    if (!conditions.has_state) return Verdict::no_state;
    if (!conditions.upright) return Verdict::tilted;
    enter(now_s, Mode::standing_up);
  }
  return Verdict::accepted;
}

Verdict ModeMachine::handle(double now_s, Request request, const Conditions& conditions) {
  const bool moves = request == Request::stand || request == Request::walk || request == Request::lie_down;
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
      if (mode_ == Mode::walking) return leave_walking(Mode::lying_down, conditions);
      if (mode_ == Mode::standing || mode_ == Mode::standing_up) enter(now_s, Mode::lying_down);
      break;
    case Request::halt:
      halted_ = true;
      break;
    case Request::resume:
      halted_ = alarm_ = false;
      goal_ = mode_;
      break;
    case Request::emergency_stop:
      trip(now_s, Trip::operator_stop);
      break;
    case Request::reset:
      if (mode_ != Mode::emergency) return mode_ == Mode::passive ? Verdict::accepted : Verdict::wrong_mode;
      cause_ = Trip::none;
      enter(now_s, Mode::passive);
      break;
  }
  return Verdict::accepted;
}

void ModeMachine::update(double now_s, const Conditions& conditions) {
  const double elapsed_s = now_s - entered_s_;
  if (mode_ == Mode::standing_up && elapsed_s >= kStandUpS) enter(now_s, Mode::standing);
  if (mode_ == Mode::lying_down && elapsed_s >= kLieDownS) enter(now_s, Mode::passive);
  if (goal_ != mode_ && conditions.at_rest) {
    alarm_ = !conditions.level;
    if (conditions.level) enter(now_s, goal_);
  }
}

}  // namespace go2
