// Damps the motors when a controller that is in charge of them falls silent. It has no clock or socket of its own.
#pragma once

#include "live/motor_bus.hpp"
#include "transport/udp/udp.hpp"

namespace go2 {

enum class Watch : uint8_t {
  idle = 0,
  armed = 1,
  damping = 2,
  yielded = 3,  ///< It has taken over, and waits for another writer to fall quiet.
};

class Guardian {
 public:
  /// A damped robot takes this long to reach the ground.
  static constexpr double kSinkS = 2;

  Guardian(MotorBus& bus, Channel& controllers, double timeout_s, const MotorCommand& safe_stop);

  /// Returns how soon it must be called again.
  double step(double now_s);
  /// Sends the safe stop from now on, until another controller takes charge.
  void take_over();
  /// Asked once, it stays until the controller has gone and the robot has had time to sink. Asked twice, it leaves as
  /// soon as the controller has shown that it lives, or the safe stop has been sent.
  void ask_to_leave(int times);
  bool may_leave() const;

  Watch watch() const;
  uint32_t takeovers() const { return takeovers_; }

 private:
  void answer_heartbeats();
  bool must_write() const;

  BusTurn turn_;
  Channel& controllers_;
  double timeout_s_;
  MotorCommand safe_stop_;
  bool armed_ = false, on_duty_ = false;
  bool successor_waits_ = false;  ///< A new controller needs a silent bus to take charge.
  bool heard_since_asked_ = false;
  int asked_to_leave_ = 0;
  double silent_s_ = 0, on_duty_s_ = 0;
  uint64_t watched_id_ = 0, deposed_id_ = 0;
  uint16_t watched_port_ = 0;
  uint32_t takeovers_ = 0;
};

}  // namespace go2
