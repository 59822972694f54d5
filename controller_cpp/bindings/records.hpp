// Binds a plain struct from its list of fields.
#pragma once

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings/joints.hpp"
#include "bindings/modules.hpp"
#include "common/fields.hpp"

namespace go2::bindings {

inline void assign_fields(const py::handle& record, const py::args& in_order, const py::kwargs& by_name) {
  if (in_order.size() > 0) {
    const py::object fields = record.attr("__match_args__");
    for (size_t i = 0; i < in_order.size(); ++i) py::setattr(record, fields[i], in_order[i]);
  }
  for (const auto& [field, given] : by_name) py::setattr(record, field, given);
}

/// The constructor takes any of the fields, in order or by name; the rest keep their defaults.
template <class T>
py::class_<T> bind_record(py::module_& module, const char* name) {
  py::class_<T> type(module, name);
  py::list names;
  Fields<T>::each([&](const char* field, auto member) {
    type.def_rw(field, member);
    names.append(field);
  });
  type.attr("__match_args__") = py::tuple(names);
  type.def("__init__", [](py::pointer_and_handle<T> self, const py::args& in_order, const py::kwargs& by_name) {
    new (self.p) T{};
    py::inst_mark_ready(self.h);
    assign_fields(self.h, in_order, by_name);
  });
  return type;
}

}  // namespace go2::bindings
