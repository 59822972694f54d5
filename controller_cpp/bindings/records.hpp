// Binds a plain struct from its list of fields.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bindings/joints.hpp"
#include "common/fields.hpp"

namespace go2::bindings {

namespace py = pybind11;

/// As `def_readwrite`, but compiled once for each type of member, and not for each record too. That shortens the build.
template <class Member>
void bind_field(const py::handle& type, const char* name, char* (*address_of)(const py::handle&), ptrdiff_t offset) {
  const auto field = [=](const py::handle& self) { return reinterpret_cast<Member*>(address_of(self) + offset); };
  const py::cpp_function get([=](const py::handle& self) -> const Member& { return *field(self); }, py::is_method(type),
                             py::return_value_policy::reference_internal);
  const py::cpp_function set([=](const py::handle& self, const Member& value) { *field(self) = value; },
                             py::is_method(type));
  type.attr(name) = py::handle(reinterpret_cast<PyObject*>(&PyProperty_Type))(get, set);
}

inline void assign_fields(const py::object& record, const py::args& in_order, const py::kwargs& by_name) {
  const py::tuple fields = record.attr("__match_args__");
  for (size_t i = 0; i < in_order.size(); ++i) py::setattr(record, fields[i], in_order[i]);
  for (const auto& [field, given] : by_name) py::setattr(record, field, given);
}

/// The constructor takes any of the fields, in order or by name; the rest keep their defaults.
template <class T>
py::class_<T> bind_record(py::module_& module, const char* name) {
  py::class_<T> type(module, name);
  py::list names;
  const T example{};
  const auto address_of = [](const py::handle& self) { return reinterpret_cast<char*>(&self.cast<T&>()); };
  Fields<T>::each([&]<class Member>(const char* field, Member T::* member) {
    bind_field<Member>(type, field, address_of,
                       reinterpret_cast<const char*>(&(example.*member)) - reinterpret_cast<const char*>(&example));
    names.append(field);
  });
  type.attr("__match_args__") = py::tuple(names);
  type.def(py::init([](const py::args& in_order, const py::kwargs& by_name) {
    T value{};
    assign_fields(py::cast(&value, py::return_value_policy::reference), in_order, by_name);
    return value;
  }));
  return type;
}

}  // namespace go2::bindings
