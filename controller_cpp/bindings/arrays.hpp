// NumPy arrays in C's order, with their shapes checked.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "bindings/modules.hpp"

namespace go2::bindings {

/// As an argument it takes whatever NumPy can convert, which includes lists. Indexing it needs no GIL.
template <class T>
class Array {
 public:
  Array() = default;
  /// A new array, which copies `values` if there are any.
  explicit Array(std::initializer_list<ssize_t> shape, const T* values = nullptr) {
    py::list sizes;
    for (const ssize_t size : shape) sizes.append(size);
    hold(numpy().attr("empty")(sizes, kType));
    if (values != nullptr) std::copy_n(values, size_, data_);
  }
  static Array of(const py::handle& values) {
    Array array;
    array.hold(numpy().attr("asarray")(values, kType, "C"));
    return array;
  }

  const py::object& object() const { return object_; }
  ssize_t size() const { return size_; }
  std::span<const ssize_t> shape() const { return std::span(shape_).first(dimensions_); }
  ssize_t shape(size_t axis) const { return shape_.at(axis); }
  /// Indices that are left out are zero.
  const T* data(auto... indices) const { return data_ + offset({static_cast<ssize_t>(indices)...}); }
  T* mutable_data(auto... indices) { return data_ + offset({static_cast<ssize_t>(indices)...}); }
  T at(auto... indices) const { return *data(indices...); }

 private:
  static constexpr std::array<char, 3> kTypeCode{std::is_floating_point_v<T> ? 'f' : (std::is_signed_v<T> ? 'i' : 'u'),
                                                 '0' + sizeof(T)};
  static constexpr const char* kType = kTypeCode.data();

  static py::handle numpy() {
    static const py::handle module = py::module_::import_("numpy").release();
    return module;
  }
  void hold(py::object array) {
    object_ = std::move(array);
    Py_buffer buffer;
    if (PyObject_GetBuffer(object_.ptr(), &buffer, PyBUF_ND) != 0) throw py::python_error();
    data_ = static_cast<T*>(buffer.buf);
    size_ = buffer.len / buffer.itemsize;
    dimensions_ = std::min<size_t>(buffer.ndim, shape_.size());
    std::copy_n(buffer.shape, dimensions_, shape_.begin());
    PyBuffer_Release(&buffer);
  }
  ssize_t offset(std::initializer_list<ssize_t> indices) const {
    ssize_t offset = 0;
    for (size_t axis = 0; axis < dimensions_; ++axis)
      offset = offset * shape_[axis] + (axis < indices.size() ? indices.begin()[axis] : 0);
    return offset;
  }

  py::object object_;
  T* data_ = nullptr;
  ssize_t size_ = 0;
  size_t dimensions_ = 0;
  std::array<ssize_t, 8> shape_{};
};

inline constexpr ssize_t kAny = -1;

template <class T>
void require_shape(const Array<T>& array, std::initializer_list<ssize_t> shape, const char* name) {
  const auto fits = [](ssize_t wanted, ssize_t size) { return wanted == kAny || wanted == size; };
  if (!std::ranges::equal(shape, array.shape(), fits))
    throw py::value_error((std::string(name) + " has the wrong shape").c_str());
}

template <class T>
Array<T> to_array(std::span<const T> values) {
  return Array<T>({std::ssize(values)}, values.data());
}

}  // namespace go2::bindings

template <class T>
struct nanobind::detail::type_caster<go2::bindings::Array<T>> {
  NB_TYPE_CASTER(go2::bindings::Array<T>, io_name("numpy.typing.ArrayLike", "numpy.typing.NDArray[typing.Any]"))

  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      value = Value::of(source);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }
  static handle from_cpp(const Value& array, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
    return array.object().inc_ref();
  }
};
