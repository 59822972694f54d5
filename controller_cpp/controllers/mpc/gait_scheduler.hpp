// Says when each foot lifts and lands. A swing ends when the foot meets the ground, be that early or late.
#pragma once

#include "controllers/mpc/problem.hpp"

namespace go2 {

class GaitScheduler {
 public:
  /// In seconds from now. A swing that has begun lifts in the past.
  struct Swing {
    double lift_s = HUGE_VAL, land_s = HUGE_VAL;
  };
  using Swings = std::array<Swing, kMaxSwings>;

  GaitScheduler(std::vector<GaitSpec> gaits, int legs) : gaits_(std::move(gaits)), legs_(legs) {}

  void reset() { state_ = {}; }
  /// Call at every step while the robot should be stepping. After the last call, each foot takes one more step.
  /// From a stand, `first_leg` lifts after `lead_s`.
  void keep_stepping(double speed, int first_leg, double lead_s);
  /// `stretch_s` lengthens the period by degrees, and `hurry` divides it at once.
  void advance(double dt_s, const FeetDown& down, double stretch_s, double hurry);

  bool standing() const;
  bool swinging(int leg) const { return state_.feet[leg].swinging; }
  double swung_s(int leg) const { return state_.feet[leg].swung_s; }
  double swing_s(int leg) const { return state_.feet[leg].swing_s; }
  double stance_s() const { return period_s() * gait().stance_share; }
  /// Those that will not come are at an endless time.
  Swings swings(int leg) const;

  void each_state(auto& visit) {
    for (Foot& foot : state_.feet)
      visit(foot.swinging, foot.left_ground, foot.swung_s, foot.swing_s, foot.cycle, foot.steps_left);
    visit(state_.phase, state_.place, state_.wanted, state_.stretch_s, state_.hurry, state_.goes_on);
  }

 private:
  struct Foot {
    bool swinging = false, left_ground = false;
    double swung_s = 0, swing_s = 1;
    double cycle = 0;  ///< The whole period in which it lifts next.
    int steps_left = 0;
  };
  struct State {
    std::array<Foot, kMaxFeet> feet{};
    double phase = 0;
    double place = 0, wanted = 0;  ///< In the list of gaits. Between two of them it is a blend.
    double stretch_s = 0, hurry = 1;
    bool goes_on = false;
  };

  GaitSpec gait() const;
  double period_s() const { return (gait().period_s + state_.stretch_s) / state_.hurry; }
  double choose_gait(double speed) const;
  bool finish_swings(double dt_s, const FeetDown& down);

  std::vector<GaitSpec> gaits_;
  int legs_;
  State state_;
};

}  // namespace go2
