// The policies that an operator can choose among, and the one that has the robot.
#pragma once

#include "controllers/team.hpp"
#include "supervisor/drivers.hpp"

namespace go2 {

/// Only the present policy's controllers are ever called. Another's start afresh when it takes over.
class Roster {
 public:
  /// Throws `std::invalid_argument` if there is no team, or too many.
  Roster(std::vector<Team> teams, int joints);

  size_t size() const { return policies_.size(); }
  uint8_t place() const { return place_; }
  Drivers& present() { return policies_[place_]; }
  const Drivers& present() const { return policies_[place_]; }
  const Drivers& operator[](size_t place) const { return policies_[place]; }
  /// Any of them does. The map must be ready before that one takes over.
  bool needs_map() const { return needs_map_; }
  uint32_t late_results() const;

  /// It takes over at `switch_to_next`.
  void line_up(double now_s, uint8_t place);
  bool has_next() const { return next_ != place_; }
  uint8_t next() const { return next_; }
  double lined_up_s() const { return lined_up_s_; }
  void call_off() { next_ = place_; }
  void switch_to_next();

  void each_state(Archive& visit);

 private:
  std::vector<Drivers> policies_;
  bool needs_map_ = false;
  uint8_t place_ = 0, next_ = 0;
  double lined_up_s_ = 0;
};

}  // namespace go2
