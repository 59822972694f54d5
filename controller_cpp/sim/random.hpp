// Seeded random numbers that are the same with every standard library.
#pragma once

#include <random>

#include "common/math.hpp"

namespace go2 {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
  double uniform(const Interval& range) { return range.low + (range.high - range.low) * uniform(); }
  bool chance(double probability) { return uniform() < probability; }
  /// Nearly normal: the sum of four 16-bit uniforms, which never strays beyond 3.5 deviations.
  double normal(double deviation) {
    const uint64_t bits = engine_();
    const uint64_t sum = (bits & 0xFFFFU) + (bits >> 16U & 0xFFFFU) + (bits >> 32U & 0xFFFFU) + (bits >> 48U);
    return (static_cast<double>(sum) / 0xFFFF - 2) * std::numbers::sqrt3 * deviation;
  }
  Vec3 normal3(double deviation) { return {normal(deviation), normal(deviation), normal(deviation)}; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace go2
