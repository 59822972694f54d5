// Where the things that move in a scene are.
#pragma once

#include <array>
#include <cstdint>

#include "common/math.hpp"

namespace go2 {

/// In the order of their bodies in the model. Like `Truth`, it never reaches the controller.
struct Bodies {
  static constexpr size_t kCapacity = 256, kNumbers = 7;

  double time_s = 0;  ///< On the clock of `Truth::time_s`.
  uint32_t count = 0;
  std::array<float, kCapacity * kNumbers> poses{};  ///< x, y and z, and then a quaternion with w first.
};
GO2_FIELDS(Bodies, time_s, count, poses);

}  // namespace go2
