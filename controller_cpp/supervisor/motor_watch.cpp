#include "supervisor/motor_watch.hpp"

#include "robots/motor.hpp"

namespace go2 {
namespace {

/// Several times the noise of a torque that is smoothed this much.
constexpr double kQuietNm = 0.3, kSmoothing = 0.3;
/// A sound motor's torque may pass through zero, and a command may be late. Neither lasts this long under such a load.
constexpr double kLongestQuietS = 0.06, kMostOwedNmS = 0.12;
/// With commands that are 40 ms late, it now and then does.
constexpr double kSurelyQuietS = 0.15;
/// A weak motor gives next to nothing of a smaller torque.
constexpr double kAskedNm = 1.5;
/// An unloaded joint that follows a moving pose seems to be asked for this much, if the commands reach it late.
constexpr double kAskedInAPoseNm = 7;
constexpr double kSpentShare = 0.8;

}  // namespace

JointSet MotorWatch::update(const MotorCommand& command, const RobotState& state, bool posing) {
  JointSet dead = 0;
  int loaded = 0;
  for (int j = 0; j < robot_->joints; ++j) {
    given_nm_[j] += (state.torque[j] - given_nm_[j]) * kSmoothing;
    const double asked_nm = std::abs(wanted_torque_nm(command, j, state.q[j], state.dq[j]));
    loaded += std::abs(given_nm_[j]) > kQuietNm ? 1 : 0;
    if (std::abs(given_nm_[j]) > kQuietNm || std::abs(state.dq[j]) > kSpentShare * robot_->no_load_speed[j]) {
      quiet_s_[j] = owed_nm_s_[j] = 0;
    } else if (asked_nm > (posing ? kAskedInAPoseNm : kAskedNm)) {
      quiet_s_[j] += kStepS;
      owed_nm_s_[j] += asked_nm * kStepS;
    }
    if (quiet_s_[j] > (hasty_ ? kLongestQuietS : kSurelyQuietS) && owed_nm_s_[j] > kMostOwedNmS) dead |= only(j);
  }
  // If most are quiet, our commands are not arriving, or a simulator reports no torques.
  if (2 * loaded >= robot_->joints) return dead;
  if (4 * loaded < robot_->joints) quiet_s_ = owed_nm_s_ = {};
  return 0;
}

}  // namespace go2
