// The one call of the QP solver DAQP that we use. Its wheel has no headers, so CI checks this against its source.
#pragma once

#include <string>

#include "common/shared_library.hpp"

namespace go2::daqp {

/// The least of x'Hx/2 + f'x, with bounds on the first `bounded` variables and then on the rows of A.
struct Problem {
  int variables, bounds, bounded;
  double *hessian, *gradient, *rows, *upper, *lower;
  int *sense, *break_points;
  int levels, kind;
};

struct Result {
  double *x, *multipliers;
  double cost, soft_slack;
  int exit_flag, iterations, nodes;
  double solve_s, setup_s;
};

inline constexpr int kOptimal = 1;
inline constexpr double kNoBound = 1e30;

/// With null settings it takes its defaults.
using Solve = void (*)(Result* result, Problem* problem, void* settings);

inline Solve open(const std::string& library) {
  Solve solve = nullptr;
  SharedLibrary(library).find("daqp_quadprog", solve);
  return solve;
}

}  // namespace go2::daqp
