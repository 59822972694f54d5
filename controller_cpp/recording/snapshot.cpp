#include "recording/snapshot.hpp"

#include <stdexcept>

#include "common/wire.hpp"

namespace go2 {
namespace {

template <class Leaf>
void walk_state(Core& core, Leaf& leaf) {
  auto visit = [&](auto&... values) { (wire::walk(values, leaf), ...); };
  core.each_state(visit);
}

}  // namespace

size_t snapshot_bytes(Core& core) {
  size_t size = 0;
  auto count = [&](const auto& value) { size += sizeof value; };
  walk_state(core, count);
  return size;
}

uint64_t snapshot_layout(Core& core) {
  uint64_t hash = 0xCBF29CE484222325;  // FNV-1a
  auto mix = [&]<class T>(const T& value) {
    hash = (hash ^ (2 * sizeof value + std::is_floating_point_v<T>)) * 0x100000001B3;
  };
  walk_state(core, mix);
  return hash;
}

void take_snapshot(Core& core, std::span<std::byte> bytes) {
  wire::Writer writer{bytes};
  walk_state(core, writer);
}

void restore_snapshot(Core& core, std::span<const std::byte> bytes) {
  if (bytes.size() != snapshot_bytes(core))
    throw std::invalid_argument("it begins in mid-run, from the history of a policy of another shape");
  wire::Reader reader{bytes};
  walk_state(core, reader);
  if (!reader.ok) throw std::invalid_argument("a snapshot is damaged");
}

}  // namespace go2
