#include "live/live_loop.hpp"

#include "common/allocations.hpp"
#include "live/direct_link.hpp"
#include "recording/snapshot.hpp"

namespace go2 {
namespace {

constexpr double kReportPeriodS = 0.02;
/// A network or a busy computer bunches states, and the estimator needs them all.
constexpr int kQueuedStates = 64;
constexpr double kLongestLossS = 10;

std::array<PolicyName, kMostPolicies> names_of(const Lineup& lineup) {
  std::array<PolicyName, kMostPolicies> names{};
  size_t place = 0;
  for (const Lineup* policy : lineup.policies()) {
    PolicyName& name = names.at(place++);
    std::ranges::copy(policy->name.substr(0, name.size()), name.begin());
  }
  return names;
}

}  // namespace

LiveLoop::LiveLoop(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup, const DdsSettings& dds,
                   const std::string& onnxruntime_library, const LinkSettings& link, StepLog* log)
    : log_(log),
      core_(robot, settings, make_teams(robot, settings, lineup)),
      policy_names_(names_of(lineup)),
      mailbox_(controller_port(dds.domain), link.heartbeat_timeout_s),
      inference_(robot, onnxruntime_library, lineup),
      participant_(dds),
      states_(link.sim_time ? std::make_unique<DirectStates>(*robot.codec, direct_link_port(dds.domain))
                            : robot.codec->open_states(participant_, kQueuedStates)),
      bus_(link.sim_time ? std::make_unique<DirectBus>(*robot.codec, participant_, direct_link_port(dds.domain))
                         : robot.codec->open_bus(participant_, !link.shadow)),
      link_(*bus_, guardian_, guardian_port(dds.domain), link, robot.safe_stop(settings.damping_kd)),
      sim_clock_(link.sim_time ? std::optional(SimClock{}) : std::nullopt),
      snapshot_(snapshot_bytes(core_)),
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
    while (!stopping_) tick(next_moment());
    // The summary must also count the steps since the last report.
    const std::scoped_lock lock(shared_);
    add_counts(telemetry_);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  while (!link_.close(next_moment())) {
  }
  if (link_.ownership() == Ownership::mute) failure = "LowCmd cannot be sent, so the motors may not be damped";
  const std::scoped_lock lock(shared_);
  failure_ = failure;
}

double LiveLoop::next_moment() {
  if (!sim_clock_) return ticker_.wait();
  ticker_.count();
  inference_.finish();
  timing_state_.reset();
  while (!next_state_) {
    states_->wait(kStepS);
    next_state_ = states_->take();
    if (next_state_) break;
    const double host_s = monotonic_s();
    if (sim_clock_->abandoned(host_s) || (stopping_ && !core_.status().has_state)) return sim_clock_->read(host_s);
  }
  // The steps of lost states are taken too, so that the guards count them.
  const double state_s = next_state_->tick_ms * 1e-3, due_s = core_.last_step_s() + kStepS;
  const bool lost = state_s > due_s + kStepS / 2 && state_s < due_s + kLongestLossS;
  if (!lost) timing_state_.swap(next_state_);
  sim_clock_->hear(lost ? due_s : state_s, monotonic_s());
  return sim_clock_->read(monotonic_s());
}

std::span<const std::byte> LiveLoop::snapshot_if_due(double now_s) {
  if (log_ == nullptr || !(now_s - snapshot_s_ > log_->snapshot_period_s()) || core_.awaiting_result()) return {};
  snapshot_s_ = now_s;
  take_snapshot(core_, snapshot_);
  return snapshot_;
}

/// Those before the newest go to the core at once, and into the log with the last step's time.
std::optional<RobotState> LiveLoop::take_states() {
  std::optional<RobotState> newest;
  for (int taken = 0; taken < kQueuedStates; ++taken) {
    const std::optional<RobotState> state = states_->take();
    if (!state) break;
    if (newest && std::isfinite(core_.last_step_s())) {
      const Outputs& outputs = core_.catch_up(*newest);
      if (log_ != nullptr)
        log_->add(core_.last_step_s(), {.state = &*newest, .ownership = outputs.status.ownership}, outputs);
    }
    newest = state;
  }
  return newest;
}

void LiveLoop::tick(double now_s) {
  const std::optional<RobotState> state = sim_clock_ ? timing_state_ : take_states();
  const std::span<const std::byte> snapshot = snapshot_if_due(now_s);
  Inputs inputs = mailbox_.collect(now_s, monotonic_s(), last_request_);
  inputs.state = state ? &*state : nullptr;
  inputs.result = inference_.take();
  const Outputs& outputs = link_.step(now_s, core_, inputs);

  if (log_ != nullptr) log_->add(now_s, inputs, outputs, snapshot);
  if (outputs.job) unsent_ = outputs.job;
  if (unsent_ && inference_.submit(*unsent_)) unsent_.reset();
  mailbox_.answer(outputs);
  if (now_s + kTimeSlackS >= reported_s_ + kReportPeriodS) report(now_s, outputs);
}

void LiveLoop::add_counts(Telemetry& telemetry) {
  telemetry.status = core_.status();
  telemetry.datagrams = mailbox_.endpoint().counts();
  telemetry.loop = ticker_.stats();
  telemetry.loop.worst_gap_s = link_.worst_gap_s();
  telemetry.loop.failed_writes = link_.failed_writes();
  telemetry.loop.allocations = allocations_in_this_thread();
}

void LiveLoop::report(double now_s, const Outputs& outputs) {
  reported_s_ = now_s;
  Telemetry telemetry;
  telemetry.odometry_frame = mailbox_.odometry_frame();
  telemetry.ranges = core_.ranges();
  telemetry.torque_limit_nm = core_.torque_limit_nm();
  telemetry.command_arrived_unix_s = mailbox_.command_arrived_unix_s();
  telemetry.guarded = link_.guarded();
  telemetry.targets_rad = outputs.motors.q;
  telemetry.sim_time = sim_clock_.has_value();
  telemetry.time_s = now_s;
  telemetry.postures = core_.postures();
  telemetry.policies = policy_names_;
  telemetry.stop_held = mailbox_.stop_held();
  telemetry.heartbeat_required = mailbox_.heartbeat().required();
  telemetry.heartbeat_missing = mailbox_.heartbeat().missing();
  add_counts(telemetry);
  mailbox_.endpoint().publish(monotonic_s(), telemetry);
  if (const std::unique_lock lock(shared_, std::try_to_lock); lock) telemetry_ = telemetry;
}

}  // namespace go2
