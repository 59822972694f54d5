// The controller's right to write rt/lowcmd: taking it, showing the guardian that it lives, yielding, and leaving.
// It has no clock or socket of its own.
#pragma once

#include "live/motor_bus.hpp"
#include "transport/udp/udp.hpp"

namespace go2 {

struct LinkSettings {
  bool shadow = false;  ///< Nothing is ever sent.
  bool require_guardian = false;
  bool sim_time = false;           ///< For the live loop: it takes one step for each LowState, whose tick is its clock.
  double heartbeat_timeout_s = 0;  ///< For the live loop too: of the operator's heartbeat. Zero requires none.
};

/// It takes charge once the robot has been heard and `rt/lowcmd` has been silent, or at an operator's stop. From then
/// on it is silent only while another writer goes on writing.
class MotorLink {
 public:
  MotorLink(MotorBus& bus, Channel& guardian, uint16_t guardian_port, const LinkSettings& settings,
            const MotorCommand& safe_stop);

  /// Steps the core, with the present ownership put into `inputs`, and sends what may be sent.
  const Outputs& step(double now_s, Core& core, Inputs& inputs);
  /// Call in place of `step` until it is true. It damps the motors, and only then stands the guardian down.
  bool close(double now_s);

  Ownership ownership() const;
  bool guarded() const;
  double worst_gap_s() const { return worst_gap_s_; }
  uint64_t failed_writes() const { return failed_writes_; }

 private:
  void listen();
  void update(double now_s, bool has_state);
  void take_charge();
  void send(double now_s, const MotorCommand& motors);

  BusTurn turn_;
  Channel& guardian_;
  uint16_t guardian_port_;
  LinkSettings settings_;
  MotorCommand safe_stop_;
  bool in_charge_ = false, deposed_ = false, operator_stop_ = false, closing_ = false;
  double robot_heard_s_ = 0, unanswered_s_ = HUGE_VAL, since_heartbeat_s_ = HUGE_VAL;
  double sent_s_ = HUGE_VAL, worst_gap_s_ = 0;
  uint64_t failed_writes_ = 0;
};

}  // namespace go2
