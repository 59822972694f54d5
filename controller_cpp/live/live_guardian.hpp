// The guardian on DDS and UDP, on a thread of its own that never touches Python.
#pragma once

#include <atomic>
#include <thread>

#include "live/guardian.hpp"
#include "live/sim_clock.hpp"
#include "transport/dds/dds.hpp"

namespace go2 {

class LiveGuardian {
 public:
  /// With `take_over` it stands in for a guardian that was lost together with its controller, and opens no fixed port.
  LiveGuardian(const RobotSpec& robot, const DdsSettings& dds, double timeout_s, double damping_kd, bool take_over,
               bool sim_time = false);

  void ask_to_leave(int times) { asked_to_leave_ = times; }
  bool has_left() const { return has_left_; }
  Watch watch() const { return watch_; }
  uint32_t takeovers() const { return takeovers_; }

 private:
  void run(const std::stop_token& stop);
  double read_clock();

  Endpoint endpoint_;
  Participant participant_;
  std::unique_ptr<MotorBus> bus_;
  Guardian guardian_;
  std::optional<Endpoint> simulator_;  ///< On simulated time. Only the time in its stream is read.
  uint16_t simulator_port_;
  SimClock sim_clock_;
  double subscribed_s_ = -HUGE_VAL;
  std::atomic<int> asked_to_leave_ = 0;
  std::atomic<bool> has_left_ = false;
  std::atomic<Watch> watch_ = Watch::idle;
  std::atomic<uint32_t> takeovers_ = 0;
  std::jthread thread_;
};

}  // namespace go2
