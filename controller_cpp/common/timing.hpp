// The period of the control loop.
#pragma once

namespace go2 {

inline constexpr double kStepS = 0.002;
/// Absorbs rounding when two times on the 2 ms grid are compared.
inline constexpr double kTimeSlackS = 1e-6;

}  // namespace go2
