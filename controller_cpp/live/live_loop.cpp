#include "live/live_loop.hpp"

#include "live/allocations.hpp"
#include "transport/sdk2.hpp"

namespace go2 {
namespace {

constexpr double kReportPeriodS = 0.02;
/// Enough for a best-effort reader to get at least one.
constexpr int kFinalDampingTicks = 50;

}  // namespace

LiveLoop::LiveLoop(const CoreSettings& settings, const std::vector<PolicySpec>& policies, const DdsSettings& dds,
                   const std::string& onnxruntime_library, StepLog* log)
    : damping_kd_(settings.damping_kd),
      ranges_(policies.at(0).commands),
      torque_limit_nm_(policies[0].torque_limit_nm()),
      log_(log),
      core_(settings, policies),
      mailbox_(controller_port(dds.domain)),
      inference_(onnxruntime_library, policies),
      participant_(dds),
      states_(participant_, sdk2::kLowStateTopic),
      commands_(participant_, sdk2::kLowCmdTopic),
      thread_([this] { run(); }) {}

void LiveLoop::stop() {
  stopping_ = true;
  if (thread_.joinable()) thread_.join();
}

Telemetry LiveLoop::telemetry() const {
  const std::scoped_lock lock(shared_);
  return telemetry_;
}

std::string LiveLoop::failure() const {
  const std::scoped_lock lock(shared_);
  return failure_;
}

void LiveLoop::run() {
  // Above the threads that inherit the process's real-time priority, if it has one.
  int policy = 0;
  sched_param priority{};
  if (pthread_getschedparam(pthread_self(), &policy, &priority) == 0 && policy == SCHED_FIFO)
    pthread_setschedprio(pthread_self(), priority.sched_priority + 1);

  std::string failure;
  try {
    while (!stopping_) tick(ticker_.wait());
  } catch (const std::exception& error) {
    failure = error.what();
  }
  const sdk2::LowCmd_ damping = sdk2::encode(MotorCommand::damping(damping_kd_));
  for (int i = 0; owning_ && i < kFinalDampingTicks; ++i) {
    commands_.write(damping);
    ticker_.wait();
  }
  const std::scoped_lock lock(shared_);
  failure_ = failure;
}

void LiveLoop::tick(double now_s) {
  Inputs inputs = mailbox_.collect(now_s, winding_down_ ? std::optional(Request::lie_down) : std::nullopt);
  RobotState state;
  if (const sdk2::LowState_* message = states_.take()) {
    state = sdk2::decode(*message);
    inputs.state = &state;
  }
  inputs.result = inference_.take();

  const Outputs& outputs = core_.step(now_s, inputs);
  owning_ = owning_ || outputs.status.has_state;
  if (owning_) commands_.write(sdk2::encode(outputs.motors));

  if (log_ != nullptr) log_->add(now_s, inputs, outputs);
  if (outputs.inference) unsent_ = outputs.inference;
  if (unsent_ && inference_.submit(*unsent_)) unsent_.reset();
  mailbox_.answer(outputs);
  if (now_s + kTimeSlackS >= reported_s_ + kReportPeriodS) report(now_s);
}

void LiveLoop::report(double now_s) {
  reported_s_ = now_s;
  Endpoint& endpoint = mailbox_.endpoint();
  Telemetry telemetry{endpoint.boot_id(),
                      core_.status(),
                      ranges_,
                      ticker_.stats(),
                      endpoint.counts(),
                      torque_limit_nm_,
                      mailbox_.command_arrived_unix_s()};
  telemetry.loop.allocations = allocations_in_this_thread();
  endpoint.publish(now_s, telemetry);
  if (const std::unique_lock lock(shared_, std::try_to_lock); lock) telemetry_ = telemetry;
}

}  // namespace go2
