// Saves, restores or measures an object's state. The object lists it once, in `each_state(Archive&)`.
#pragma once

#include <cstdint>

#include "common/wire.hpp"

namespace go2 {

class Archive {
 public:
  /// One that only measures.
  Archive() = default;
  /// There must be room in `bytes`.
  static Archive saving(std::span<std::byte> bytes) {
    Archive archive;
    archive.task_ = Task::save;
    archive.writer_.rest = bytes;
    return archive;
  }
  static Archive restoring(std::span<const std::byte> bytes) {
    Archive archive;
    archive.task_ = Task::restore;
    archive.reader_.rest = bytes;
    return archive;
  }

  /// Takes numbers, enums, structs with `GO2_FIELDS`, and containers of these whose size never changes.
  void operator()(auto&... values) {
    Leaf leaf{*this};
    (wire::walk(values, leaf), ...);
  }

  size_t measured_bytes() const { return bytes_; }
  /// A hash of the kinds of the measured values, in order.
  uint64_t measured_layout() const { return layout_; }
  bool restored_well() const { return reader_.ok; }

 private:
  enum class Task : uint8_t { measure, save, restore };

  struct Leaf {
    Archive& archive;

    template <class T>
    void operator()(T& value) {
      if (archive.task_ == Task::save) return archive.writer_(value);
      if (archive.task_ == Task::restore) return archive.reader_(value);
      archive.bytes_ += sizeof value;
      archive.layout_ = (archive.layout_ ^ (2 * sizeof value + std::is_floating_point_v<T>)) * 0x100000001B3;
    }
  };

  Task task_ = Task::measure;
  wire::Writer writer_{};
  wire::Reader reader_{};
  size_t bytes_ = 0;
  uint64_t layout_ = 0xCBF29CE484222325;  // FNV-1a
};

}  // namespace go2
