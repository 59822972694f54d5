// The jobs that a core has for its controllers, and which controller has each.
#pragma once

#include <array>
#include <cstdint>

#include "common/fields.hpp"

namespace go2 {

enum class Seat : uint8_t {
  walk = 0,
  fallback = 1,  ///< Walks without the map, while that is not trusted.
  limp = 2,      ///< Stands a damaged robot up from its crouch, and walks it.
  rescue = 3,    ///< Brings the robot to rest when the one that drove it has run away.
};
GO2_NAMES(Seat, walk, fallback, limp, rescue);

/// Each seat's place in a list of controllers. The first one walks, and one controller may have several seats.
struct Seats {
  static constexpr int kEmpty = -1;

  int fallback = kEmpty, limp = kEmpty, rescue = kEmpty;

  int operator[](Seat seat) const { return std::array{0, fallback, limp, rescue}[static_cast<size_t>(seat)]; }
};
GO2_FIELDS(Seats, fallback, limp, rescue);

}  // namespace go2
