// The robot is one rigid body, linearised about its present heading. A foot at r gives a force f and, if flat, a moment
// m. The plan minimises the weighted error of the state, plus each f's distance from an even share of the weight.
//   mass * acceleration = sum of f - weight + unknown force
//   inertia * angular acceleration = sum of (r x f + m) + unknown moment
// It keeps |fx| and |fy| within friction * fz, fz within `force_n`, and f at zero in the air.
#include "controllers/mpc/planner.hpp"

#include <stdexcept>

namespace go2 {
namespace {

/// The last state stands for all that comes after it, and counts for this much longer.
constexpr double kAfterHorizonShare = 0.2;
/// The most moment about the vertical, as a share of the friction at a sole's ends.
constexpr double kTwistShare = 0.4;
constexpr int kStateSize = 12;
static_assert(sizeof(TrunkState) == kStateSize * sizeof(double));

TrunkState weighed(const TrunkState& state, const TrunkState& weights, double duration_s) {
  const auto part = [&](Vec3 TrunkState::* of) { return times(state.*of, weights.*of) * duration_s; };
  return {part(&TrunkState::position), part(&TrunkState::angle), part(&TrunkState::velocity), part(&TrunkState::spin)};
}

/// Four sums do not wait for each other, which makes it several times faster.
double inner(std::span<const TrunkState> a, std::span<const TrunkState> b) {
  const double *x = &a[0].position.x, *y = &b[0].position.x;
  std::array<double, 4> sums{};
  for (size_t i = 0; i < a.size() * kStateSize; i += sums.size())
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += x[i + k] * y[i + k];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace

Planner::Planner(const Skeleton& skeleton, const PlanningSpec& spec, daqp::Solve solve)
    : skeleton_(&skeleton),
      spec_(spec),
      solve_(solve),
      inputs_(float_count<Problem>()),
      outputs_(float_count<Plan>()) {}

void Planner::load(std::span<const float> inputs) {
  if (inputs.size() != inputs_.size()) throw std::invalid_argument("a problem has another number of values");
  std::ranges::copy(inputs, inputs_.begin());
}

double Planner::weight_n() const { return problem_.mass_kg * kGravity - problem_.unknown_load.linear.z; }

int Planner::feet_down(int stage) const {
  const auto feet = std::span(problem_.stages[stage].foothold).first(skeleton_->legs);
  return skeleton_->legs - static_cast<int>(std::ranges::count(feet, Stage::kInTheAir));
}

/// The levers of a stage's forces start where the centre of mass should be in its middle.
Vec3 Planner::linearised_at(int stage) const {
  const Vec3 before = stage > 0 ? problem_.stages[stage - 1].goal.position : problem_.start.position;
  return (before + problem_.stages[stage].goal.position) * 0.5;
}

/// Exact for a steady load, whose moment is about the origin. The weight's lever grows as the body moves, which is
/// what makes a biped fall like a pendulum.
TrunkState Planner::advanced(const TrunkState& state, const Spatial& load, double duration_s) const {
  const double t = duration_s;
  const Vec3 acceleration = load.linear * (1 / problem_.mass_kg), support{0, 0, weight_n()};
  const Vec3 &p = state.position, &v = state.velocity;
  const auto turning = [&](const Vec3& at) { return problem_.inverse_inertia * (load.angular + cross(support, at)); };
  return {.position = p + v * t + acceleration * (t * t / 2),
          .angle = state.angle + state.spin * t + turning(p + v * (t / 3) + acceleration * (t * t / 12)) * (t * t / 2),
          .velocity = v + acceleration * t,
          .spin = state.spin + turning(p + v * (t / 2) + acceleration * (t * t / 6)) * t};
}

Spatial Planner::load_of(const Variable& variable, int stage) const {
  if (!variable.is_shift) {
    if (stage != variable.first_stage) return {};
    const Vec3 lever = problem_.footholds[variable.leg][variable.foothold].point_m - linearised_at(stage);
    return variable.direction.from(lever) * weight_n();
  }
  if (problem_.stages[stage].foothold[variable.leg] != variable.foothold) return {};
  return {{}, cross(variable.direction.linear, {0, 0, weight_n() / feet_down(stage)})};
}

/// All that acts on the body whatever the feet do.
Spatial Planner::other_load(int stage) const {
  return problem_.unknown_load -
         Spatial{{0, 0, problem_.mass_kg * kGravity}, cross({0, 0, weight_n()}, linearised_at(stage))};
}

void Planner::add_loads(int stage, int leg) {
  const Stage& now = problem_.stages[stage];
  const Quat heading = Quat::from_yaw(problem_.footholds[leg][now.foothold[leg]].yaw_rad);
  for (int axis = 0; axis < (skeleton_->foot.flat() ? 6 : 3); ++axis) {
    Variable& added = variables_.emplace_back(
        Variable{.leg = leg,
                 .foothold = now.foothold[leg],
                 .first_stage = stage,
                 .direction = Spatial::unit(axis).turned(heading),
                 .weight = (axis < 3 ? spec_.force_weight : spec_.moment_weight) * now.duration_s});
    if (axis != 2) continue;
    added.usual = 1.0 / feet_down(stage);
    added.bounds = {spec_.force_n.low / weight_n(), spec_.force_n.high / weight_n()};
  }
}

void Planner::add_shifts(int leg, int foothold) {
  int stage = 0;
  while (stage < problem_.stage_count && problem_.stages[stage].foothold[leg] != foothold) ++stage;
  const Foothold& place = problem_.footholds[leg][foothold];
  for (int axis = 0; axis < 2 && stage < problem_.stage_count; ++axis) {
    const Interval& room_m = axis == 0 ? place.shift_x_m : place.shift_y_m;
    if (room_m.low < room_m.high)
      variables_.push_back({leg, foothold, stage, true, Spatial::unit(axis), spec_.shift_weight, 0, room_m});
  }
}

/// Each state is the one that would come with no variable at all, plus a response to each of them.
void Planner::write_cost() {
  const size_t count = variables_.size();
  const int stages = problem_.stage_count;
  const auto counts_for_s = [&](int stage) {
    return problem_.stages[stage].duration_s + (stage + 1 == stages ? kAfterHorizonShare * spec_.horizon_s : 0);
  };

  Path errors;
  TrunkState state = problem_.start;
  for (int k = 0; k < stages; ++k) {
    state = advanced(state, other_load(k), problem_.stages[k].duration_s);
    const TrunkState& goal = problem_.stages[k].goal;
    errors[k] = {state.position - goal.position, state.angle - goal.angle, state.velocity - goal.velocity,
                 state.spin - goal.spin};
  }

  responses_.resize(count);
  program_.hessian.resize(count * count);
  program_.gradient.resize(count);
  Path weighted;
  for (size_t a = 0; a < count; ++a) {
    const Variable& variable = variables_[a];
    state = {};
    for (int k = 0; k < stages; ++k) {
      if (k >= variable.first_stage) state = advanced(state, load_of(variable, k), problem_.stages[k].duration_s);
      responses_[a][k] = state;
      weighted[k] = weighed(state, spec_.weights, counts_for_s(k));
    }
    const auto felt = [&](const Path& path) {
      return std::span(path).subspan(variable.first_stage, stages - variable.first_stage);
    };
    for (size_t b = 0; b <= a; ++b)
      program_.hessian[a * count + b] = program_.hessian[b * count + a] = inner(felt(weighted), felt(responses_[b]));
    program_.hessian[a * count + a] += variable.weight;
    program_.gradient[a] = inner(felt(weighted), felt(errors)) - variable.weight * variable.usual;
  }
}

/// Each other axis of a foot's load stays within a multiple of its vertical force.
void Planner::write_limits() {
  const size_t count = variables_.size();
  auto& [hessian, gradient, rows, lower, upper] = program_;
  rows.clear();
  lower.clear();
  upper.clear();
  for (const Variable& variable : variables_) {
    lower.push_back(variable.bounds.low);
    upper.push_back(variable.bounds.high);
  }
  const FootShape& foot = skeleton_->foot;
  const std::array<double, 6> multiples{spec_.friction,
                                        spec_.friction,
                                        0,
                                        spec_.sole_share * foot.half_width_m,
                                        spec_.sole_share * foot.half_length_m,
                                        kTwistShare * spec_.friction * foot.half_length_m};
  const size_t axes = foot.flat() ? 6 : 3;
  for (size_t a = 0; a < count && !variables_[a].is_shift; ++a) {
    for (const double sign : {1, -1}) {
      if (a % axes == 2) continue;
      rows.resize(rows.size() + count);
      double* row = &rows[rows.size() - count];
      row[a] = sign;
      row[a - a % axes + 2] = -multiples[a % axes];
      lower.push_back(-daqp::kNoBound);
      upper.push_back(0);
    }
  }
}

Plan Planner::plan_of(std::span<const double> solution) const {
  Plan plan;
  TrunkState state = problem_.start;
  for (int k = 0; k < problem_.stage_count; ++k) {
    Spatial total = other_load(k);
    for (size_t a = 0; a < variables_.size(); ++a) {
      const Variable& variable = variables_[a];
      total += load_of(variable, k) * solution[a];
      if (variable.first_stage != k) continue;
      if (!variable.is_shift) plan.stages[k].loads[variable.leg] += variable.direction * (solution[a] * weight_n());
      if (variable.is_shift && variable.foothold == 1)
        plan.shifts_m[variable.leg] += variable.direction.linear * solution[a];
    }
    const double duration_s = problem_.stages[k].duration_s;
    const TrunkState next = advanced(state, total, duration_s);
    plan.stages[k].acceleration = Spatial{next.velocity - state.velocity, next.spin - state.spin} * (1 / duration_s);
    state = next;
  }
  return plan;
}

std::span<const float> Planner::run() {
  std::ranges::fill(outputs_, NAN);
  if (!all_finite(inputs_)) return outputs_;
  unpack(inputs_, problem_);

  variables_.clear();
  for (int k = 0; k < problem_.stage_count; ++k) {
    for (int leg = 0; leg < skeleton_->legs; ++leg)
      if (problem_.stages[k].foothold[leg] != Stage::kInTheAir) add_loads(k, leg);
  }
  for (int leg = 0; leg < skeleton_->legs; ++leg)
    for (int foothold = 1; foothold <= kMaxSwings; ++foothold) add_shifts(leg, foothold);
  if (variables_.empty()) return outputs_;
  write_cost();
  write_limits();

  auto& [hessian, gradient, rows, lower, upper] = program_;
  const int count = static_cast<int>(variables_.size());
  solution_.resize(count);
  multipliers_.resize(upper.size());
  daqp::Problem qp{
      count,       static_cast<int>(upper.size()), count, hessian.data(), gradient.data(), rows.data(), upper.data(),
      lower.data()};
  daqp::Result result{solution_.data(), multipliers_.data()};
  solve_(&result, &qp, nullptr);
  if (result.exit_flag == daqp::kOptimal) pack(plan_of(solution_), outputs_);
  return outputs_;
}

}  // namespace go2
