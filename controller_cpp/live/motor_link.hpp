// The controller's right to write rt/lowcmd: taking it, showing the guardian that it lives, and losing it.
#pragma once

#include "transport/dds.hpp"
#include "transport/udp.hpp"

namespace go2 {

struct LinkSettings {
  bool shadow = false;  ///< Not even a writer is made.
  bool require_guardian = false;
};

class MotorLink {
 public:
  MotorLink(Participant& participant, uint32_t domain, const LinkSettings& settings);

  /// Call once a step. Nothing is sent before the robot has been heard and `rt/lowcmd` has been silent.
  void update(bool has_state);
  /// Writes, if the right is still ours.
  void send(const MotorCommand& motors);
  /// Stands the guardian down. Nothing may be sent after this.
  void release();

  Ownership ownership() const { return ownership_; }
  bool owning() const { return ownership_ == Ownership::owned || ownership_ == Ownership::unguarded; }
  bool guarded() const;
  double worst_gap_s() const { return worst_gap_s_; }

 private:
  void listen();

  bool require_guardian_;
  uint16_t guardian_port_;
  /// Only the guardian writes here, so its word is never behind a queue, however long we were frozen.
  Endpoint guardian_{0};
  Participant::Reader<sdk2::LowCmd_> others_;
  std::optional<Participant::Writer<sdk2::LowCmd_>> writer_;
  Ownership ownership_;
  uint64_t steps_ = 0;
  double quiet_s_ = 0, unanswered_s_ = HUGE_VAL;
  double sent_s_ = HUGE_VAL, worst_gap_s_ = 0;
};

}  // namespace go2
