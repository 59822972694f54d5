// The few range algorithms that the core uses. The libc++ of Debian 12's Emscripten has none of them.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>

#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 16000
namespace std::ranges {

template <class T>
concept range = requires(T& values) { std::begin(values); };

bool all_of(const auto& values, auto test) { return std::all_of(values.begin(), values.end(), test); }
bool any_of(const auto& values, auto test) { return std::any_of(values.begin(), values.end(), test); }
bool none_of(const auto& values, auto test) { return !any_of(values, test); }
void transform(const auto& values, auto out, auto change) { std::transform(values.begin(), values.end(), out, change); }
void fill(auto& values, const auto& value) { std::fill(values.begin(), values.end(), value); }
void sort(auto& values) { std::sort(values.begin(), values.end()); }
auto min(const auto& values) { return *std::min_element(values.begin(), values.end()); }

template <class Key = std::identity>
auto count(const auto& values, const auto& value, Key key = {}) {
  return std::count_if(values.begin(), values.end(), [&](const auto& each) { return std::invoke(key, each) == value; });
}

template <class Key = std::identity>
auto max(const auto& values, std::less<> less = {}, Key key = {}) {
  return *std::max_element(values.begin(), values.end(), [&](const auto& a, const auto& b) {
    return less(std::invoke(key, a), std::invoke(key, b));
  });
}

auto minmax(const auto& values, std::less<> less, auto key) {
  const auto [least, most] = std::minmax_element(values.begin(), values.end(), [&](const auto& a, const auto& b) {
    return less(std::invoke(key, a), std::invoke(key, b));
  });
  return std::pair{*least, *most};
}

template <class Out>
auto copy(const auto& values, Out out) {
  struct Result {
    Out out;
  };
  return Result{std::copy(values.begin(), values.end(), out)};
}

}  // namespace std::ranges
#endif
