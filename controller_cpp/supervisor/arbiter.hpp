// Decides who drives the robot, and under which limit. The status gives this same answer.
#pragma once

#include "controllers/seats.hpp"
#include "supervisor/commands.hpp"
#include "supervisor/perception_gate.hpp"

namespace go2 {

/// What the arbiter is told of the controller in one seat.
struct Candidate {
  bool fit = false;  ///< There is one, and it can drive now.
  bool needs_map = false;
  bool is_walker = false;  ///< It has the seat `walk` too.
};

struct Circumstances {
  Candidate walk, fallback, limp;
  MapState map = MapState::unused;
  bool damaged = false;
  bool walking = false, lifted = false, halted = false, remote_lost = false;
};

struct Ruling {
  Seat driver = Seat::walk;
  Limit limit = Limit::none;

  bool operator==(const Ruling&) const = default;
};

Ruling arbitrate(const Circumstances& now);

}  // namespace go2
