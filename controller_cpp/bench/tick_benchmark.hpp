// Times a policy tick through the core against the inference in it, interleaved in one run.
#pragma once

#include "controllers/lineup/workers.hpp"
#include "supervisor/core.hpp"

namespace go2 {

/// Medians.
struct TickTimes {
  double bare_inference_s = 0;  ///< ONNX Runtime's own `Run`, on buffers that are already filled.
  double policy_tick_s = 0;     ///< The step that observes, the inference, and the step that takes its result.
  double observation_s = 0;     ///< The first of those alone.
  double estimator_s = 0;       ///< One update with all four feet down, which is its most work.
  uint64_t allocations = 0;     ///< By our code, over all the ticks.
};

TickTimes time_policy_ticks(const Lineup& lineup, const std::string& library, int ticks);

}  // namespace go2
