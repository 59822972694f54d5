// The core's whole state as bytes, so that a recording can begin in the middle of a run.
#pragma once

#include "supervisor/core.hpp"

namespace go2 {

size_t snapshot_bytes(Core& core);
/// A hash of the kinds of its values, in order. A build with another cannot read the snapshot.
uint64_t snapshot_layout(Core& core);
/// Never allocates. `bytes` must have that size.
void take_snapshot(Core& core, std::span<std::byte> bytes);
/// Throws `std::invalid_argument` if it is damaged, or of a core with other policies.
void restore_snapshot(Core& core, std::span<const std::byte> bytes);

}  // namespace go2
