// The part of `Core` that passes the robot from one policy to another.
#include "supervisor/core.hpp"
#include "supervisor/stance.hpp"

namespace go2 {
namespace {

/// A switch of policy waits this long for a moment between two strides.
constexpr double kLongestSwitchWaitS = 2;
/// A robot that is any faster may be toppling, and held legs would not catch it.
constexpr double kSwitchSpeed = 0.04;
/// Two policies may stand 15 cm apart in height, so a change of stance takes longer than fading a policy in.
constexpr double kChangeStanceS = 1, kFadeInS = 0.5;
constexpr double kSamePoseRad = 0.05;

}  // namespace

Verdict Core::judge_switch(double now_s, size_t place) const {
  if (place >= roster_.size()) return Verdict::no_such_policy;
  const bool limp = !modes_.powered() && !modes_.sinking();
  if (place == roster_.place() || limp) return Verdict::accepted;
  if (!modes_.on_its_feet()) return Verdict::wrong_mode;
  if (needs_help()) return Verdict::helper_drives;
  if (!conditions().at_rest) return Verdict::moving;
  if (odometry().footing == Footing::lifted) return Verdict::accepted;

  // Without its map, it is the policy's fallback that would have to take the ground.
  const Drivers& next = roster_[place];
  const ControllerTraits& driver = next.traits(arbitrate(circumstances(now_s, next)).driver);
  const bool lacks_map = driver.needs_map && lookout_.gate().state() == MapState::stale;
  if (lacks_map && next.seats().fallback == Seats::kEmpty) return Verdict::no_map;
  const MapView map = map_view(now_s);
  const Abilities& present = drivers().traits(ruling_.driver).abilities;
  const bool able = can_take_the_stance(driver.abilities, present, odometry().soles, uses_map() ? &map : nullptr);
  return able ? Verdict::accepted : Verdict::beyond_abilities;
}

void Core::follow_crossfade(double dt_s) {
  if (!crossfade_.active() && !changing_stance_) return;
  // A stop, a rescue and a limp must take effect at once.
  if (needs_help() || !modes_.on_its_feet()) {
    changing_stance_ = false;
    return crossfade_.end();
  }
  const bool knocked = is_knocked(odometry().velocity, status().state.gyro);
  crossfade_.advance(dt_s, knocked);
  if (!changing_stance_ || (crossfade_.active() && !knocked)) return;
  changing_stance_ = false;
  if (modes_.mode() == Mode::walking) crossfade_.begin(outputs_.motors, status().state, drivers().traits(), kFadeInS);
}

/// Gives the robot to the policy that was chosen, at a good moment, unless that has become unsafe meanwhile.
void Core::follow_choice(double now_s) {
  if (!roster_.has_next()) return;
  const Verdict verdict = judge_switch(now_s, roster_.next());
  // Some policies march on the spot, or balance with a foot in the air or with their feet together.
  const bool feet_down = std::ranges::count(estimator_->feet_down(), true) == robot_->skeleton->legs;
  const bool wide = robot_->must_balance || stands_wide(odometry().soles, odometry().pose);
  const bool steady = feet_down && wide && norm(odometry().velocity) < kSwitchSpeed;
  if (verdict == Verdict::accepted && (!driving_ || steady)) return switch_policy(now_s);
  const bool may_settle = verdict == Verdict::accepted || verdict == Verdict::moving;
  if (!may_settle || now_s > roster_.lined_up_s() + kLongestSwitchWaitS) roster_.call_off();
}

/// A policy may topple from where another has put the feet, so it starts from its own pose, as it does in a trial.
/// That takes level ground, and a robot that a fixed pose can hold.
bool Core::needs_its_own_stance(const Drivers& next) const {
  const bool level = height_span_m(odometry().soles) < robot_->level_soles_m;
  if (!modes_.on_its_feet() || !level || lifted_ || robot_->must_balance) return false;
  for (int j = 0; j < robot_->joints; ++j)
    if (std::abs(next.traits().stand_pose_rad[j] - drivers().traits().stand_pose_rad[j]) >= kSamePoseRad) return true;
  return false;
}

void Core::switch_policy(double now_s) {
  changing_stance_ = needs_its_own_stance(roster_[roster_.next()]);
  if (modes_.on_its_feet())
    crossfade_.begin(outputs_.motors, status().state, drivers().traits(ruling_.driver),
                     changing_stance_ ? kChangeStanceS : kFadeInS);
  if (driving_) poses_.begin(now_s, status().state.q);
  roster_.switch_to_next();
  driving_ = false;
  ruling_ = arbitrate(circumstances(now_s, drivers()));
  follow_policy();
  commands_.reset_swing_height();
  outputs_.status.posture = postures().clamp(status().posture);
}

}  // namespace go2
