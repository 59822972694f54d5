#include "common/allocations.hpp"

#include <cstddef>

namespace {

thread_local uint64_t count = 0;

}  // namespace

// `--wrap` gives these names to `operator new` and `operator new[]`.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
void* __real__Znwm(size_t size);
void* __real__Znam(size_t size);

void* __wrap__Znwm(size_t size) {
  ++count;
  return __real__Znwm(size);
}

void* __wrap__Znam(size_t size) {
  ++count;
  return __real__Znam(size);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

uint64_t go2::allocations_in_this_thread() { return count; }
