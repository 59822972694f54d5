#include "controllers/policy/observer.hpp"

#include <stdexcept>

namespace go2 {
namespace {

void shape(const TermSpec& term, std::span<const double> raw, std::span<float> frame) {
  for (size_t i = 0; i < frame.size(); ++i) {
    const double scaled = raw[term.picked.empty() ? i : term.picked[i]] * term.scale[i];
    frame[i] = static_cast<float>(term.clip[i].clamp(term.offset.empty() ? scaled : scaled + term.offset[i]));
  }
}

/// The first two of the angles that turn the base about x, then y, then z.
Joints roll_and_pitch_rad(const Quat& orientation) {
  const Vec3 up = orientation.normalized().unrotate({0, 0, 1});
  return {std::atan2(up.y, up.z), std::atan2(-up.x, std::hypot(up.y, up.z))};
}

}  // namespace

Observer::Observer(const PolicySpec& spec, double max_speed)
    : joints_(spec.joints),
      ranges_(spec.commands.within(max_speed)),
      period_s_(spec.period_s),
      input_(total_size(spec.model.inputs)) {
  const auto motors = std::ssize(joints_) + std::ssize(spec.held);
  const auto exists = [&](const JointSpec& joint) { return joint.motor >= 0 && joint.motor < motors; };
  if (motors > kMaxJoints || !std::ranges::all_of(joints_, exists) || !std::ranges::all_of(spec.held, exists))
    throw std::invalid_argument("a joint names a motor that does not exist");
  for (const InputSpec& input : spec.inputs) add(input);
  for (const Piece& piece : pieces_) memory_start_ += histories_[piece.history].size;
  const size_t outputs = total_size(spec.model.outputs);
  if (outputs < joints_.size() || memory_start_ + outputs - joints_.size() != input_.size())
    throw std::invalid_argument("the terms and the memory do not add up to the model's inputs");
}

void Observer::add(const InputSpec& input) {
  const size_t first = histories_.size();
  size_t frames = 0;
  for (const TermSpec& term : input.terms) {
    const size_t shaped = term.term == Term::map ? 0 : term.size(joints_.size());
    if (term.size(joints_.size()) == 0 || term.scale.size() != shaped || term.clip.size() != shaped ||
        (!term.offset.empty() && term.offset.size() != shaped) || term.ages.empty() || std::ranges::min(term.ages) < 0)
      throw std::invalid_argument("a term's scale, offset, clip or history has the wrong size");
    if (std::ranges::min(term.feet) < 0 || std::ranges::max(term.feet) >= kMaxFeet)
      throw std::invalid_argument("a term names a foot that does not exist");
    if (std::ranges::any_of(term.picked,
                            [&](int i) { return i < 0 || i >= kMaxJoints || term.term == Term::external; }))
      throw std::invalid_argument("a term picks a value that does not exist");
    const size_t depth = std::ranges::max(term.ages) + 1U;
    histories_.push_back({term, input.start_zero, term.size(joints_.size()), depth,
                          std::vector<float>(term.size(joints_.size()) * depth)});
    frames = std::max(frames, term.ages.size());
  }
  const size_t terms = input.terms.size();
  for (size_t i = 0; i < terms * frames; ++i) {
    const size_t term = input.by_frame ? i % terms : i / frames;
    const size_t frame = input.by_frame ? i / terms : i % frames;
    const std::vector<int>& ages = input.terms[term].ages;
    if (frame < ages.size()) pieces_.push_back({first + term, static_cast<size_t>(ages[frame])});
  }
}

void Observer::reset() {
  tick_ = 0;
  std::ranges::fill(input_, 0.0F);
  for (History& history : histories_) {
    std::ranges::fill(history.frames, 0.0F);
    history.clock = {};
    history.trim = {};
  }
}

Joints Observer::raw_values(History& history, const PolicySituation& situation) const {
  const TermSpec& term = history.spec;
  const RobotState& state = situation.state;
  const auto vector = [](const Vec3& v) { return Joints{v.x, v.y, v.z}; };
  const Damage& damage = situation.damage;
  Joints values{};
  const auto of_each = [&](auto value) {
    for (size_t j = 0; j < joints_.size(); ++j) values[j] = value(joints_[j].motor, joints_[j].default_rad);
    return values;
  };
  switch (term.term) {
    case Term::base_lin_vel:
      return vector(situation.velocity + cross(state.gyro, term.point_m));
    case Term::base_ang_vel:
      return vector(state.gyro);
    case Term::projected_gravity:
      return vector(state.orientation.normalized().unrotate({0, 0, -1}));
    case Term::velocity_command: {
      const Twist shown = history.trim.apply(term, ranges_, situation.velocity_sure ? period_s_ : 0, situation.command,
                                             state, situation.velocity);
      return {shown.vx, shown.vy, shown.wz};
    }
    case Term::joint_pos:
      return of_each(
          [&](int motor, double from_rad) { return has(damage.lost, motor) ? 0 : state.q[motor] - from_rad; });
    case Term::joint_vel:
      return of_each([&](int motor, double) { return has(damage.lost, motor) ? 0 : state.dq[motor]; });
    case Term::joint_lost:
    case Term::joint_failed:
      return of_each([set = term.term == Term::joint_lost ? damage.lost : damage.failed](int motor, double) {
        return has(set, motor) ? 1 : 0;
      });
    case Term::last_action:
      return situation.last_action;
    case Term::gait_phase: {
      const double time_s = history.clock.quickened_s(term, situation.gait_time_s, period_s_, situation.command, state,
                                                      situation.velocity);
      const JointSet broken = situation.damage.all();
      if (broken != 0) history.clock.wake_if_crept(term, time_s, state.q, broken);
      std::ranges::copy(history.clock.read(term, time_s, situation.command, state, situation.velocity), values.begin());
      break;
    }
    case Term::swing_height:
      return {situation.swing_height_m};
    case Term::foot_contact:
      for (int foot = 0; foot < kMaxFeet; ++foot) values[foot] = situation.feet_down[term.feet[foot]] ? 1 : 0;
      break;
    case Term::leg_phase:
      std::ranges::copy(history.clock.of_legs(term, situation.gait_time_s, situation.command), values.begin());
      break;
    case Term::roll_pitch:
      return roll_and_pitch_rad(state.orientation);
    case Term::map:
    case Term::external:
    case Term::constant:
      break;
  }
  return values;
}

std::span<const float> Observer::observe(const PolicySituation& situation) {
  for (History& history : histories_) {
    const TermSpec& term = history.spec;
    const std::span<float> frame = history.frame(tick_);
    if (term.term == Term::map) {
      sample_window(term.map, situation.map, frame);
    } else if (term.term == Term::constant) {
      std::ranges::transform(term.scale, frame.begin(), [](double value) { return static_cast<float>(value); });
    } else if (term.term != Term::external) {
      shape(term, raw_values(history, situation), frame);
    } else if (term.first_external + frame.size() <= situation.external.size()) {
      shape(term, situation.external.subspan(term.first_external), frame);
    } else {
      std::ranges::fill(frame, NAN);  // nobody feeds it, and no guess may pass for its value
    }
    if (tick_ == 0 && !history.start_zero)
      for (size_t older = 1; older < history.depth; ++older) std::ranges::copy(frame, history.frame(older).begin());
  }
  auto next = input_.begin();
  for (const Piece& piece : pieces_) {
    History& history = histories_[piece.history];
    next = std::ranges::copy(history.frame(tick_ + history.depth - piece.age), next).out;
  }
  ++tick_;
  return input_;
}

double Observer::gait_gained_s() const {
  for (const History& history : histories_)
    if (history.spec.term == Term::gait_phase) return history.clock.gained_s();
  return 0;
}

void Observer::remember(std::span<const float> outputs) {
  std::ranges::copy(outputs.subspan(joints_.size()), std::span(input_).subspan(memory_start_).begin());
}

}  // namespace go2
