// Builds a policy's input vector: its observation terms with their history, then its memory.
#pragma once

#include <span>
#include <vector>

#include "controllers/controller.hpp"
#include "controllers/policy/command_trim.hpp"
#include "controllers/policy/gait_clock.hpp"

namespace go2 {

/// All that a term may depend on.
struct PolicySituation : Situation {
  double gait_time_s = 0;
  Joints last_action{};  ///< In the policy's order.
};

class Observer {
 public:
  /// Throws `std::invalid_argument` if the terms do not fill the model's inputs exactly. No trim takes the command
  /// beyond `max_speed`.
  explicit Observer(const PolicySpec& spec, double max_speed = HUGE_VAL);

  void reset();
  std::span<const float> observe(const PolicySituation& situation);
  /// Keeps the model's recurrent outputs for its next input.
  void remember(std::span<const float> outputs);
  /// How far the first `gait_phase` has gained on the gait's time, by its quickening.
  double gait_gained_s() const;
  void each_state(auto& visit) {
    for (History& history : histories_) {
      visit(history.frames);
      // Only what is in use, so that a snapshot's layout depends on the bundle alone.
      if (history.spec.wake_speed > 0 || history.spec.quickening_s_per_m > 0 || history.spec.restarts)
        history.clock.each_state(visit);
      if (history.spec.trim.rate_per_s > 0) history.trim.each_state(visit);
    }
    visit(input_, tick_);
  }

 private:
  struct History {
    TermSpec spec;
    bool start_zero;
    size_t size, depth;
    std::vector<float> frames;  ///< A ring.
    GaitClock clock{};
    CommandTrim trim{};

    std::span<float> frame(size_t tick) { return std::span(frames).subspan(tick % depth * size, size); }
  };
  struct Piece {
    size_t history, age;
  };

  void add(const InputSpec& input);
  Joints raw_values(History& history, const PolicySituation& situation) const;

  std::vector<JointSpec> joints_;
  CommandRanges ranges_;
  double period_s_;
  std::vector<History> histories_;
  std::vector<Piece> pieces_;
  std::vector<float> input_;
  size_t memory_start_ = 0, tick_ = 0;
};

}  // namespace go2
