#include "controllers/mpc/gait_scheduler.hpp"

#include <utility>

namespace go2 {
namespace {

constexpr double kGaitChangeS = 0.5;
/// A faster gait is kept down to this share of the speed at which it was taken up.
constexpr double kKeptShare = 0.8;
/// Before this share of its swing, a foot that touches something has stumbled, and not landed.
constexpr double kEarliestLanding = 0.6;
/// The other feet wait this long for one that has not found the ground. Meanwhile the plan expects it soon.
constexpr double kLongestReachS = 0.2, kSoonS = 0.02;
constexpr double kStretchRate = 1, kShrinkRate = 0.3, kHurryRate = 6, kCalmRate = 1.5;
constexpr int kUntilToldOtherwise = kMaxSwings + 1;

}  // namespace

GaitSpec GaitScheduler::gait() const {
  const double place = std::clamp(state_.place, 0.0, static_cast<double>(gaits_.size() - 1));
  const GaitSpec &slower = gaits_[static_cast<size_t>(place)], &faster = gaits_[static_cast<size_t>(std::ceil(place))];
  const double share = place - std::floor(place);
  GaitSpec blend{std::lerp(slower.period_s, faster.period_s, share),
                 std::lerp(slower.stance_share, faster.stance_share, share)};
  for (int leg = 0; leg < legs_; ++leg) blend.phases[leg] = std::lerp(slower.phases[leg], faster.phases[leg], share);
  return blend;
}

double GaitScheduler::choose_gait(double speed) const {
  size_t index = 0;
  while (index + 1 < gaits_.size() &&
         speed > gaits_[index].up_to_speed * (static_cast<double>(index) < state_.wanted ? kKeptShare : 1))
    ++index;
  return static_cast<double>(index);
}

bool GaitScheduler::standing() const {
  return std::ranges::none_of(state_.feet, [](const Foot& foot) { return foot.swinging || foot.steps_left > 0; });
}

void GaitScheduler::keep_stepping(double speed, int first_leg, double lead_s) {
  state_.wanted = choose_gait(speed);
  if (standing()) {
    state_.place = state_.wanted;
    const auto phases = gait().phases;
    state_.phase = phases[first_leg] - lead_s / period_s();
    for (int leg = 0; leg < legs_; ++leg) state_.feet[leg].cycle = std::ceil(phases[first_leg] - phases[leg] - 1e-6);
  }
  for (int leg = 0; leg < legs_; ++leg) state_.feet[leg].steps_left = kUntilToldOtherwise;
  state_.goes_on = true;
}

/// True while a foot is overdue.
bool GaitScheduler::finish_swings(double dt_s, const FeetDown& down) {
  bool overdue = false;
  for (int leg = 0; leg < legs_; ++leg) {
    Foot& foot = state_.feet[leg];
    if (!foot.swinging) continue;
    foot.swung_s += dt_s;
    foot.left_ground = foot.left_ground || !down[leg];
    const bool landed = down[leg] && foot.swung_s > (foot.left_ground ? kEarliestLanding : 1) * foot.swing_s;
    foot.swinging = !landed && foot.swung_s < foot.swing_s + kLongestReachS;
    overdue = overdue || (foot.swinging && foot.swung_s > foot.swing_s);
  }
  return overdue;
}

void GaitScheduler::advance(double dt_s, const FeetDown& down, double stretch_s, double hurry) {
  if (!std::exchange(state_.goes_on, false))
    for (Foot& foot : state_.feet) foot.steps_left = std::min(foot.steps_left, 1);
  state_.place += std::clamp(state_.wanted - state_.place, -dt_s / kGaitChangeS, dt_s / kGaitChangeS);
  state_.stretch_s += std::clamp(stretch_s - state_.stretch_s, -kShrinkRate * dt_s, kStretchRate * dt_s);

  state_.hurry = std::max(hurry, state_.hurry - kCalmRate * dt_s);
  // A swing that has begun is hurried too, and keeps its share of the way.
  for (Foot& foot : state_.feet) {
    const double shorter = std::clamp((period_s() - stance_s()) / foot.swing_s, 1 - kHurryRate * dt_s, 1.0);
    if (hurry <= 1) continue;
    foot.swung_s *= shorter;
    foot.swing_s *= shorter;
  }

  const bool overdue = finish_swings(dt_s, down);
  const GaitSpec now = gait();
  const double phase = state_.phase + dt_s / period_s();
  const auto due = [&](int leg) { return phase >= state_.feet[leg].cycle + now.phases[leg]; };
  for (int leg = 0; leg < legs_; ++leg)
    if (due(leg) && (overdue || swinging(leg))) return;

  state_.phase = phase;
  for (int leg = 0; leg < legs_; ++leg) {
    Foot& foot = state_.feet[leg];
    if (!due(leg)) continue;
    ++foot.cycle;
    if (foot.steps_left > 0) foot = {true, false, 0, period_s() - stance_s(), foot.cycle, foot.steps_left - 1};
  }
}

GaitScheduler::Swings GaitScheduler::swings(int leg) const {
  const Foot& foot = state_.feet[leg];
  const double period = period_s(), swing = period - stance_s();
  Swings swings;
  int count = 0;
  if (foot.swinging) swings[count++] = {-foot.swung_s, std::max(foot.swing_s - foot.swung_s, kSoonS)};
  const double next_s = std::max((foot.cycle + gait().phases[leg] - state_.phase) * period, 0.0);
  for (int step = 0; step < foot.steps_left && count < kMaxSwings; ++step)
    swings[count++] = {next_s + step * period, next_s + step * period + swing};
  return swings;
}

}  // namespace go2
