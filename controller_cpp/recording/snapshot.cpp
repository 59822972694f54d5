#include "recording/snapshot.hpp"

#include <stdexcept>

#include "common/archive.hpp"

namespace go2 {
namespace {

Archive measured(Core& core) {
  Archive archive;
  core.each_state(archive);
  return archive;
}

}  // namespace

size_t snapshot_bytes(Core& core) { return measured(core).measured_bytes(); }

uint64_t snapshot_layout(Core& core) { return measured(core).measured_layout(); }

void take_snapshot(Core& core, std::span<std::byte> bytes) {
  Archive archive = Archive::saving(bytes);
  core.each_state(archive);
}

void restore_snapshot(Core& core, std::span<const std::byte> bytes) {
  if (bytes.size() != snapshot_bytes(core))
    throw std::invalid_argument("it begins in mid-run, from the history of a policy of another shape");
  Archive archive = Archive::restoring(bytes);
  core.each_state(archive);
  if (!archive.restored_well()) throw std::invalid_argument("a snapshot is damaged");
}

}  // namespace go2
