#include "recording/shadow_run.hpp"

namespace go2 {
namespace {

constexpr double kPaceS = 0.2;

}  // namespace

ShadowRun::ShadowRun(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup, StepLog* log)
    : core_(robot, settings, make_controllers(robot, settings, lineup), lineup.seats),
      log_(log),
      runaway_watch_(robot.joints),
      motor_watch_(robot, false) {}

void ShadowRun::watch_the_gait(double dt_s) {
  const Odometry& odometry = status().odometry;
  const Vec3 pace{odometry.velocity.x, odometry.velocity.y, status().state.gyro.z};
  pace_ += (pace - pace_) * (dt_s / (dt_s + kPaceS));
  const bool on_its_feet = odometry.footing == Footing::firm || odometry.footing == Footing::sliding;
  if (runaway_ != Runaway::none || !on_its_feet) runaway_watch_.reset();
  runaway_ = runaway_watch_.update(dt_s, status().state, odometry, {.command = {pace_.x, pace_.y, pace_.z}});
}

void ShadowRun::step(double now_s, const RobotState* state, const MotorCommand* sent) {
  const Request request = status().mode == Mode::emergency ? Request::reset : Request::stand;
  const Inputs inputs{.state = state, .requests = {&request, 1}, .ownership = Ownership::shadow};
  Outputs outputs = core_.step(now_s, inputs);
  if (status().has_state) watch_the_gait(kStepS);
  if (state != nullptr && sent != nullptr) dead_ = motor_watch_.update(*sent, *state, false);
  outputs.motors = sent != nullptr ? *sent : MotorCommand{};
  if (log_ != nullptr) log_->add(now_s, inputs, outputs);
}

}  // namespace go2
