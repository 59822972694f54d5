// Damps the motors when a controller that owns them falls silent.
#pragma once

#include <atomic>
#include <thread>

#include "transport/dds.hpp"
#include "transport/udp.hpp"

namespace go2 {

enum class Watch : uint8_t {
  idle,
  armed,
  damping,
  yielded,  ///< It took over, and then another writer appeared.
};

class Guardian {
 public:
  Guardian(const DdsSettings& dds, double timeout_s, double damping_kd);

  Watch watch() const { return watch_; }
  uint32_t takeovers() const { return takeovers_; }

 private:
  void run(const std::stop_token& stop);
  /// True if a controller was heard.
  bool converse();
  void damp(const std::stop_token& stop);

  double timeout_s_, damping_kd_;
  Endpoint endpoint_;
  Participant participant_;
  Participant::Writer<sdk2::LowCmd_> commands_;
  uint64_t watched_id_ = 0, deposed_id_ = 0;
  uint16_t watched_port_ = 0;
  std::atomic<Watch> watch_ = Watch::idle;
  std::atomic<uint32_t> takeovers_ = 0;
  std::jthread thread_;
};

}  // namespace go2
