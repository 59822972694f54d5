// Seeded damage for the fuzz tests. GO2_FUZZ_SEED in the environment gives another run.
#pragma once

#include <cstdlib>
#include <span>
#include <vector>

#include "sim/random.hpp"

namespace go2::testing {

inline Random fuzz_random(uint64_t seed) {
  const char* more = std::getenv("GO2_FUZZ_SEED");  // NOLINT(concurrency-mt-unsafe)
  return Random(seed + (more != nullptr ? 100 * std::strtoull(more, nullptr, 10) : 0));
}

/// Overwrites one byte, more likely an early one, where the headers are.
inline void scratch(std::span<std::byte> bytes, Random& random) {
  bytes[static_cast<size_t>(std::pow(random.uniform(), 3) * bytes.size())] =
      static_cast<std::byte>(random.uniform() * 256);
}

inline std::vector<std::byte> damaged(std::vector<std::byte> bytes, Random& random) {
  for (int i = 0; i < 3; ++i) scratch(bytes, random);
  if (random.chance(0.3)) bytes.resize(static_cast<size_t>(random.uniform() * bytes.size()));
  return bytes;
}

}  // namespace go2::testing
