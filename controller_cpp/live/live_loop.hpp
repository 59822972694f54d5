// Feeds the core from DDS and UDP in real time, on a thread of its own that never touches Python.
#pragma once

#include <mutex>

#include "live/inference_thread.hpp"
#include "live/mailbox.hpp"
#include "live/ticker.hpp"
#include "recording/step_log.hpp"
#include "transport/dds.hpp"

namespace go2 {

/// Sends nothing until it has heard the robot. From then on, every way out ends in damping.
class LiveLoop {
 public:
  /// `log` may be null.
  LiveLoop(const CoreSettings& settings, const std::vector<PolicySpec>& policies, const DdsSettings& dds,
           const std::string& onnxruntime_library, StepLog* log);
  ~LiveLoop() { stop(); }
  LiveLoop(const LiveLoop&) = delete;
  LiveLoop& operator=(const LiveLoop&) = delete;

  /// Keeps asking the core to lie down, whatever else is requested.
  void wind_down() { winding_down_ = true; }
  /// Damps the motors and ends the loop.
  void stop();

  Telemetry telemetry() const;
  /// Why the loop ended by itself, or nothing while it runs.
  std::string failure() const;
  /// Only after `stop`.
  double lateness_quantile_s(double quantile) const { return ticker_.lateness_quantile_s(quantile); }

 private:
  void run();
  void tick(double now_s);
  void report(double now_s);

  double damping_kd_;
  CommandRanges ranges_;
  Joints torque_limit_nm_;
  StepLog* log_;
  Core core_;
  Mailbox mailbox_;
  InferenceThread inference_;
  Participant participant_;
  Participant::Reader<sdk2::LowState_> states_;
  Participant::Writer<sdk2::LowCmd_> commands_;
  Ticker ticker_;
  std::optional<Inference> unsent_;
  bool owning_ = false;
  double reported_s_ = 0;

  std::atomic<bool> winding_down_ = false, stopping_ = false;
  mutable std::mutex shared_;  ///< Guards the next two. The running loop never waits for it.
  Telemetry telemetry_;
  std::string failure_;
  std::thread thread_;
};

}  // namespace go2
