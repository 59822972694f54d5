// What an operator can ask of a running simulator.
#pragma once

#include <array>
#include <cstdint>

#include "common/math.hpp"

namespace go2 {

enum class SimAction : uint8_t {
  reset = 0,  ///< Back to the start, or to the request's place, lying down.
  push = 1,
  score = 2,  ///< Starts a new tally, which joins the simulator's stream.
  fault = 3,
  delay_map = 4,  ///< For the map emulator: by `duration_s`, which may be for ever.
  try_place = 5,  ///< Answers as `reset` would, and changes nothing.
  drop = 6,       ///< From above where it is, in the pose that `seed` draws.
};
GO2_NAMES(SimAction, reset, push, score, fault, delay_map, try_place, drop);

/// Sent again, under the same id, until a `ModeAnswer` comes.
struct SimRequest {
  uint32_t id = 0;
  SimAction action = SimAction::reset;
  Vec3 velocity_change;  ///< Of a push, in the world frame.
  uint8_t fault = 0;     ///< Its place in the list of `settings.py`.
  double duration_s = 0;
  bool placed = false;
  Vec3 place_m;  ///< Its z is that of the floor, or NaN for the floor that is nearest to zero.
  double yaw_deg = 0;
  uint64_t seed = 0;

  bool valid() const { return finite(velocity_change) && duration_s >= 0; }
};
GO2_FIELDS(SimRequest, id, action, velocity_change, fault, duration_s, placed, place_m, yaw_deg, seed);

/// In place of a `ModeAnswer`.
struct Refusal {
  uint32_t id = 0;
  std::array<uint8_t, 512> cause{};  ///< UTF-8, padded with zeros.
};
GO2_FIELDS(Refusal, id, cause);

}  // namespace go2
