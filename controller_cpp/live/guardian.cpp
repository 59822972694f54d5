#include "live/guardian.hpp"

namespace go2 {
namespace {

constexpr double kLookS = 0.01;
constexpr double kGuardianPatienceS = 0.05;

}  // namespace

Guardian::Guardian(MotorBus& bus, Channel& controllers, double timeout_s, const MotorCommand& safe_stop)
    : turn_(bus, std::min(kGuardianPatienceS, timeout_s)),
      controllers_(controllers),
      timeout_s_(timeout_s),
      safe_stop_(safe_stop) {}

void Guardian::answer_heartbeats() {
  while (const Message* message = controllers_.receive(0)) {
    const auto* heartbeat = std::get_if<Heartbeat>(message);
    const uint64_t id = controllers_.sender_boot_id();
    controllers_.send(controllers_.sender_port(), GuardianAnswer{id == deposed_id_});
    if (heartbeat == nullptr || id == deposed_id_) continue;
    if (heartbeat->owning) {
      armed_ = heard_since_asked_ = true;
      on_duty_ = false;
      silent_s_ = 0;
      watched_id_ = id;
      watched_port_ = controllers_.sender_port();
    } else if (id == watched_id_) {
      armed_ = false;
    } else {
      successor_waits_ = true;  // the watch on the controller that had the motors goes on
    }
  }
}

void Guardian::take_over() {
  deposed_id_ = watched_id_;
  if (armed_) controllers_.send(watched_port_, GuardianAnswer{true});
  armed_ = successor_waits_ = false;
  on_duty_ = true;
  on_duty_s_ = 0;
  turn_.restart_settling();
  ++takeovers_;
}

bool Guardian::must_write() const { return on_duty_ && !(successor_waits_ && turn_.settled()); }

double Guardian::step(double now_s) {
  const double dt_s = turn_.advance(now_s);
  silent_s_ += dt_s;
  on_duty_s_ += dt_s;
  turn_.listen();
  answer_heartbeats();
  if (armed_ && silent_s_ + kTimeSlackS >= timeout_s_) take_over();
  if (must_write() && !turn_.contested()) turn_.write(safe_stop_);
  return must_write() ? kStepS : kLookS;
}

void Guardian::ask_to_leave(int times) {
  if (times <= asked_to_leave_) return;
  answer_heartbeats();  // these were sent before the request, so they do not show that the controller still lives
  asked_to_leave_ = times;
  heard_since_asked_ = false;
}

bool Guardian::may_leave() const {
  if (asked_to_leave_ == 0) return false;
  if (armed_) return asked_to_leave_ > 1 && heard_since_asked_;
  if (!on_duty_) return true;
  return (asked_to_leave_ > 1 || on_duty_s_ >= kSinkS) && (turn_.settled() || turn_.gave_up());
}

Watch Guardian::watch() const {
  if (must_write()) return turn_.contested() ? Watch::yielded : Watch::damping;
  return armed_ ? Watch::armed : Watch::idle;
}

}  // namespace go2
