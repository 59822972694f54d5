// The convex MPC: it writes a `Problem` as a dense QP in the feet's loads, and solves it.
#pragma once

#include "controllers/controller.hpp"
#include "controllers/mpc/daqp_abi.hpp"
#include "controllers/mpc/problem.hpp"
#include "robots/skeleton.hpp"

namespace go2 {

/// Matrices are stored row by row. `lower` and `upper` bound the variables, and then the rows.
struct QuadraticProgram {
  std::vector<double> hessian, gradient, rows, lower, upper;
};

class Planner final : public Worker {
 public:
  Planner(const Skeleton& skeleton, const PlanningSpec& spec, daqp::Solve solve);

  void load(std::span<const float> inputs) override;
  /// A packed `Plan`. Each solve starts cold, so that it depends on its problem alone.
  std::span<const float> run() override;
  /// Of the last run.
  const QuadraticProgram& program() const { return program_; }

 private:
  /// One axis of a foot's load in one stage, or of a foothold's shift. Loads are in units of the robot's weight.
  struct Variable {
    int leg = 0, foothold = 0;
    int first_stage = 0;
    bool is_shift = false;
    Spatial direction;
    double weight = 0, usual = 0;
    Interval bounds{-daqp::kNoBound, daqp::kNoBound};
  };
  using Path = std::array<TrunkState, kMaxStages>;

  double weight_n() const;
  int feet_down(int stage) const;
  Vec3 linearised_at(int stage) const;
  TrunkState advanced(const TrunkState& state, const Spatial& load, double duration_s) const;
  Spatial load_of(const Variable& variable, int stage) const;
  Spatial other_load(int stage) const;
  void add_loads(int stage, int leg);
  void add_shifts(int leg, int foothold);
  void write_cost();
  void write_limits();
  Plan plan_of(std::span<const double> solution) const;

  const Skeleton* skeleton_;
  PlanningSpec spec_;
  daqp::Solve solve_;
  std::vector<float> inputs_, outputs_;
  Problem problem_;
  std::vector<Variable> variables_;
  std::vector<Path> responses_;
  QuadraticProgram program_;
  std::vector<double> solution_, multipliers_;
};

}  // namespace go2
