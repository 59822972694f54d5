// Python sees the Go2: a value for each joint is a list of twelve.
#pragma once

#include <nanobind/stl/array.h>

#include "robots/go2/body/body.hpp"

template <class T>
struct nanobind::detail::type_caster<go2::PerJoint<T>> {
  using Shown = make_caster<std::array<T, go2::kJoints>>;
  NB_TYPE_CASTER(go2::PerJoint<T>, Shown::Name)

  bool from_python(handle source, uint32_t flags, cleanup_list* cleanup) noexcept {
    Shown shown;
    if (!shown.from_python(source, flags, cleanup)) return false;
    value = {};
    std::ranges::copy(shown.value, value.begin());
    return true;
  }
  static handle from_cpp(const Value& values, rv_policy /*policy*/, cleanup_list* cleanup) noexcept {
    std::array<T, go2::kJoints> shown;
    std::copy_n(values.begin(), shown.size(), shown.begin());
    return Shown::from_cpp(shown, rv_policy::copy, cleanup);
  }
};
