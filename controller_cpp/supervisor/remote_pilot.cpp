#include "supervisor/remote_pilot.hpp"

namespace go2 {
namespace {

constexpr double kDeadZone = 0.1, kHoldS = 0.5;

bool moved(double stick) { return std::abs(stick) > kDeadZone; }

double share_of(double stick, const Interval& range) {
  if (!moved(stick)) return 0;
  return std::min((std::abs(stick) - kDeadZone) / (1 - kDeadZone), 1.0) * (stick > 0 ? range.high : range.low);
}

}  // namespace

void RemotePilot::update(const Remote& remote) {
  keys_before_ = remote_.keys;
  remote_ = remote;
  expected_ = expected_ || remote.connected;
  absent_s_ = remote.connected ? 0 : absent_s_ + kStepS;
  const bool steering = remote.connected && (moved(remote.left_x) || moved(remote.left_y) || moved(remote.right_x));
  centred_s_ = steering ? 0 : centred_s_ + kStepS;
}

std::optional<Request> RemotePilot::request() const {
  // Unitree's own chord for damping, and rl_sar's. They count even from a remote that is said to be lost.
  if (remote_.holds(Remote::kL2 | Remote::kB) || remote_.holds(Remote::kL1 | Remote::kX))
    return Request::emergency_stop;
  const auto pressed = [&](uint16_t key) {
    return remote_.connected && remote_.holds(key) && (keys_before_ & key) == 0;
  };
  if (pressed(Remote::kSelect)) return Request::halt;
  return pressed(Remote::kStart) ? std::optional(Request::resume) : std::nullopt;
}

std::optional<VelocityCommand> RemotePilot::velocity(const CommandRanges& ranges) const {
  if (centred_s_ > kHoldS) return std::nullopt;
  if (centred_s_ > 0) return VelocityCommand{.source = Source::remote};
  return VelocityCommand{.twist = {share_of(remote_.left_y, ranges.vx), share_of(-remote_.left_x, ranges.vy),
                                   share_of(-remote_.right_x, ranges.wz)},
                         .source = Source::remote};
}

}  // namespace go2
