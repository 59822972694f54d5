#include "controllers/policy/command_trim.hpp"

namespace go2 {

Twist CommandTrim::apply(const TermSpec& term, const CommandRanges& ranges, double dt_s, const Twist& command,
                         const RobotState& state, const Vec3& velocity) {
  const TrimSpec& trim = term.trim;
  if (trim.rate_per_s == 0 || command == Twist{} || command.magnitude() < term.still_below) {
    added_ = {};
    return command;
  }
  const Quat attitude = state.orientation.normalized();
  const Vec3 level = Quat::from_yaw(attitude.yaw()).unrotate(attitude.rotate(velocity));
  const auto axis = [&](double& added, double wanted, double measured, const Interval& range) {
    // Bounded, so that a robot that was held back does not bolt when it comes free.
    const double most = trim.margin + trim.share * std::abs(wanted);
    added = std::clamp(added + (wanted - measured) * trim.rate_per_s * dt_s, -most, most);
    added = range.clamp(wanted + added) - wanted;
    return wanted + added;
  };
  return {axis(added_.vx, command.vx, level.x, ranges.vx), axis(added_.vy, command.vy, level.y, ranges.vy),
          axis(added_.wz, command.wz, attitude.rotate(state.gyro).z, ranges.wz)};
}

}  // namespace go2
