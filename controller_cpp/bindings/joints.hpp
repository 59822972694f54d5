// A value for each joint is a list in Python. Numbers are cut off after the last that is not zero, but never before
// the twelfth, so a Go2's list has just its joints. `Robot.each` gives a list the length of any robot.
#pragma once

#include <pybind11/stl.h>

#include "robots/go2/body/body.hpp"

template <class T>
struct pybind11::detail::type_caster<go2::PerJoint<T>> {
  using Shown = std::vector<T>;
  PYBIND11_TYPE_CASTER(go2::PerJoint<T>, make_caster<Shown>::name);

  bool load(handle source, bool convert) {
    make_caster<Shown> shown;
    if (!shown.load(source, convert) || cast_op<Shown&>(shown).size() > go2::kMaxJoints) return false;
    value = {};
    std::ranges::copy(cast_op<Shown&>(shown), value.begin());
    return true;
  }

  static handle cast(const go2::PerJoint<T>& values, return_value_policy /*policy*/, handle parent) {
    const T* end = values.data() + go2::kMaxJoints;
    if constexpr (std::is_arithmetic_v<T>)
      while (end > values.data() + go2::kJoints && end[-1] == 0) --end;
    return make_caster<Shown>::cast(Shown(values.data(), end), return_value_policy::copy, parent);
  }
};
