// Feeds the core from DDS and UDP, on a thread of its own that never touches Python.
#pragma once

#include <mutex>

#include "live/inference_thread.hpp"
#include "live/mailbox.hpp"
#include "live/motor_link.hpp"
#include "live/sim_clock.hpp"
#include "live/ticker.hpp"
#include "recording/step_log.hpp"
#include "transport/dds/dds.hpp"

namespace go2 {

/// Once it has written `rt/lowcmd`, every way out ends in damping.
class LiveLoop {
 public:
  /// `log` may be null.
  LiveLoop(const RobotSpec& robot, const CoreSettings& settings, const Lineup& lineup, const DdsSettings& dds,
           const std::string& onnxruntime_library, const LinkSettings& link, StepLog* log);
  ~LiveLoop() { stop(); }
  LiveLoop(const LiveLoop&) = delete;
  LiveLoop& operator=(const LiveLoop&) = delete;

  /// Keeps making this request, whatever else is requested.
  void wind_down(Request request) { last_request_ = request; }
  /// Damps the motors and ends the loop.
  void stop();

  Telemetry telemetry() const;
  /// Why the loop ended by itself or could not damp the motors, or else nothing.
  std::string failure() const;
  /// Only after `stop`.
  double lateness_quantile_s(double quantile) const { return ticker_.lateness_quantile_s(quantile); }

 private:
  void run();
  double next_moment();
  std::optional<RobotState> take_states();
  void tick(double now_s);
  std::span<const std::byte> snapshot_if_due(double now_s);
  void add_counts(Telemetry& telemetry);
  void report(double now_s, const Outputs& outputs);

  StepLog* log_;
  Core core_;
  std::array<PolicyName, kMostPolicies> policy_names_;
  Mailbox mailbox_;
  InferenceThread inference_;
  Participant participant_;
  std::unique_ptr<StateSource> states_;
  std::unique_ptr<MotorBus> bus_;
  /// A socket for the guardian alone, so that after a freeze its messages do not wait behind other people's.
  Endpoint guardian_{0};
  MotorLink link_;
  Ticker ticker_;
  std::optional<SimClock> sim_clock_;
  std::optional<RobotState> timing_state_,
      next_state_;  ///< On simulated time: this step's, and one that is not due yet.
  std::optional<Job> unsent_;
  std::vector<std::byte> snapshot_;
  double reported_s_ = 0, snapshot_s_ = -HUGE_VAL;

  std::atomic<std::optional<Request>> last_request_;
  std::atomic<bool> stopping_ = false;
  mutable std::mutex shared_;  ///< Guards the next two. The running loop never waits for it.
  Telemetry telemetry_;
  std::string failure_;
  std::thread thread_;
};

}  // namespace go2
