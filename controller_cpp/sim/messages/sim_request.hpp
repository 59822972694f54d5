// What an operator can ask of a running simulator.
#pragma once

#include <cstdint>

#include "common/math.hpp"

namespace go2 {

enum class SimAction : uint8_t {
  reset = 0,  ///< Back to the start, lying down.
  push = 1,
  score = 2,  ///< Starts a new tally, which joins the simulator's stream.
  fault = 3,
  delay_map = 4,  ///< For the map emulator: by `duration_s`, which may be for ever.
};
GO2_NAMES(SimAction, reset, push, score, fault, delay_map);

/// Sent again, under the same id, until a `ModeAnswer` comes.
struct SimRequest {
  uint32_t id = 0;
  SimAction action = SimAction::reset;
  Vec3 velocity_change;  ///< Of a push, in the world frame.
  uint8_t fault = 0;     ///< Its place in the list of `settings.py`.
  double duration_s = 0;

  bool valid() const { return finite(velocity_change) && duration_s >= 0; }
};
GO2_FIELDS(SimRequest, id, action, velocity_change, fault, duration_s);

}  // namespace go2
