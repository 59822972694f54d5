// NumPy arrays as spans, with their shapes checked.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>

namespace go2::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

inline constexpr py::ssize_t kAny = -1;

inline void require_shape(const py::array& array, std::initializer_list<py::ssize_t> shape, const char* name) {
  const auto fits = [](py::ssize_t wanted, py::ssize_t size) { return wanted == kAny || wanted == size; };
  const bool matches = std::ranges::equal(shape, std::span(array.shape(), array.ndim()), fits);
  if (!matches) throw py::value_error(std::string(name) + " has the wrong shape");
}

template <class T>
Array<T> to_array(std::span<const T> values) {
  return Array<T>(static_cast<py::ssize_t>(values.size()), values.data());
}

}  // namespace go2::bindings
