// Binds a plain struct from its list of fields.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "transport/fields.hpp"

namespace go2::bindings {

namespace py = pybind11;

/// The constructor takes any of the fields, in order or by name; the rest keep their defaults.
template <class T>
py::class_<T> bind_record(py::module_& module, const char* name) {
  py::class_<T> type(module, name);
  py::list names;
  Fields<T>::each([&](const char* field, auto member) {
    type.def_readwrite(field, member);
    names.append(field);
  });
  type.attr("__match_args__") = py::tuple(names);
  type.def(py::init([](const py::args& in_order, const py::kwargs& by_name) {
    T value{};
    const py::object view = py::cast(&value, py::return_value_policy::reference);
    const py::tuple fields = view.attr("__match_args__");
    for (size_t i = 0; i < in_order.size(); ++i) py::setattr(view, fields[i], in_order[i]);
    for (const auto& [field, given] : by_name) py::setattr(view, field, given);
    return value;
  }));
  return type;
}

}  // namespace go2::bindings
