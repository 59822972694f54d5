#include "live/motor_bus.hpp"

namespace go2 {
namespace {

constexpr double kLongestStepS = 0.01;

}  // namespace

double BusTurn::advance(double now_s) {
  dt_s_ = std::min(now_s - now_s_, kLongestStepS);
  now_s_ = now_s;
  quiet_s_ += dt_s_;
  unsettled_s_ = settled() ? 0 : unsettled_s_ + dt_s_;
  return dt_s_;
}

void BusTurn::listen() {
  if (bus_.heard_another()) give_way();
}

bool BusTurn::write(const MotorCommand& motors) {
  const bool sent = bus_.write(motors);
  failing_s_ = sent ? 0 : failing_s_ + dt_s_;
  ours_s_ = sent ? ours_s_ + std::min(dt_s_, kStepS) : 0;
  return sent;
}

}  // namespace go2
