// Our own binary encoding: a type's listed fields, little-endian and without padding.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "common/fields.hpp"
#include "common/joints.hpp"

namespace go2::wire {

static_assert(std::endian::native == std::endian::little);

/// Calls `leaf` on every number, flag and enum in `value`, in wire order, and on the first `joints` of a `PerJoint`.
template <class T, class Leaf>
void walk(T& value, Leaf& leaf, int joints = kMaxJoints) {
  if constexpr (std::is_scalar_v<T>) {
    leaf(value);
  } else if constexpr (kIsPerJoint<std::remove_const_t<T>>) {
    for (int j = 0; j < joints; ++j) walk(value[j], leaf, joints);
  } else if constexpr (std::ranges::range<T>) {
    for (auto& element : value) walk(element, leaf, joints);
  } else {
    Fields<std::remove_const_t<T>>::each([&](const char*, auto member) { walk(value.*member, leaf, joints); });
  }
}

/// The caller makes sure that there is room.
struct Writer {
  std::span<std::byte> rest;

  template <class T>
  void operator()(const T& value) {
    std::memcpy(rest.data(), &value, sizeof value);
    rest = rest.subspan(sizeof value);
  }
};

struct Reader {
  std::span<const std::byte> rest;
  bool ok = true;

  template <class T>
  void operator()(T& value) {
    ok = ok && rest.size() >= sizeof value;
    if (!ok) return;
    if constexpr (std::is_enum_v<T>) ok = static_cast<size_t>(rest[0]) < std::size(Names<T>::kAll);
    if constexpr (std::is_same_v<T, bool>) ok = rest[0] <= std::byte{1};
    T read{};
    std::memcpy(&read, rest.data(), ok ? sizeof read : 0);
    if (ok) value = read;
    rest = rest.subspan(sizeof value);
  }
};

}  // namespace go2::wire
