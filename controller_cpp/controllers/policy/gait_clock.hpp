// The terms `gait_phase` and `leg_phase`: the clocks that time the steps, and when they run.
#pragma once

#include "controllers/policy/policy_spec.hpp"

namespace go2 {

class GaitClock {
 public:
  /// The sine and the cosine, or zeros while the robot should stand. `velocity` is estimated, in the base frame.
  std::array<double, 2> read(const TermSpec& term, double time_s, const Twist& command, const RobotState& state,
                             const Vec3& velocity);
  /// On three legs the feet creep until the robot tips, so it must set them down afresh. Call it before `read`.
  void wake_if_crept(const TermSpec& term, double time_s, const Joints& q, JointSet broken);
  /// The time for `read`, which gains on `time_s` as the robot goes faster. Call it once in each period of `dt_s`.
  double quickened_s(const TermSpec& term, double time_s, double dt_s, const Twist& command, const RobotState& state,
                     const Vec3& velocity);
  /// One value for each leg: its phase from 0 to 1, or the sine of that.
  std::array<double, kMaxFeet> of_legs(const TermSpec& term, double time_s, const Twist& command);
  /// How far `quickened_s` is ahead of the time that it is given.
  double gained_s() const { return gained_s_; }
  void each_state(auto& visit) { visit(runs_until_s_, gained_s_, still_, stood_rad_); }

 private:
  double runs_until_s_ = 0, gained_s_ = 0;
  bool still_ = false;
  Joints stood_rad_{};  ///< As it came to rest.
};

}  // namespace go2
