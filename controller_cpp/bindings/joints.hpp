// Python sees the Go2: a value for each joint is a list of twelve.
#pragma once

#include <pybind11/stl.h>

#include "robots/go2/body/body.hpp"

template <class T>
struct pybind11::detail::type_caster<go2::PerJoint<T>> {
  using Shown = std::array<T, go2::kJoints>;
  PYBIND11_TYPE_CASTER(go2::PerJoint<T>, make_caster<Shown>::name);

  bool load(handle source, bool convert) {
    make_caster<Shown> shown;
    if (!shown.load(source, convert)) return false;
    value = {};
    std::ranges::copy(cast_op<Shown&>(shown), value.begin());
    return true;
  }
  static handle cast(const go2::PerJoint<T>& values, return_value_policy /*policy*/, handle parent) {
    Shown shown;
    std::copy_n(values.begin(), shown.size(), shown.begin());
    return make_caster<Shown>::cast(shown, return_value_policy::copy, parent);
  }
};
