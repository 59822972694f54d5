// Decides who drives the robot, under which limit, and how far it may go. The status gives this same answer.
#pragma once

#include "controllers/seats.hpp"
#include "mapping/ground.hpp"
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
  Candidate walk, fallback, limp, rescue;
  MapState map = MapState::unused;
  bool damaged = false, ran_away = false;
  bool walking = false, lifted = false, halted = false, remote_lost = false;
  bool switching = false;  ///< From one policy to another.
};

struct Ruling {
  Seat driver = Seat::walk;
  Limit limit = Limit::none;

  bool operator==(const Ruling&) const = default;
};

Ruling arbitrate(const Circumstances& now);

/// Which of the rules about the ground hold for the present command.
struct GroundRules {
  bool within_abilities = false;
  bool seen_ground_only = false;
  bool map_fresh = false;
  bool blocked = false;
  bool damaged = false;
  Source source = Source::navigation;
};

Leeway leeway_for(const Ahead& ahead, const GroundRules& rules);

}  // namespace go2
