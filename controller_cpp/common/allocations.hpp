// Counts our own code's heap allocations, which the linker routes through allocations.cpp.
#pragma once

#include <cstdint>

namespace go2 {

uint64_t allocations_in_this_thread();

}  // namespace go2
