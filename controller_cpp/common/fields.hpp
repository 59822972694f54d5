// Lists a struct's fields and an enum's members by name. The wire format and the bindings both follow these lists.
#pragma once

#include <cstddef>
#include <utility>

namespace go2 {

template <class T>
struct Fields;

template <class Enum>
struct Names;

template <class Enum>
constexpr bool lists_each_value() {
  size_t next = 0;
  for (const auto& member : Names<Enum>::kAll)
    if (static_cast<size_t>(member.second) != next++) return false;
  return true;
}

}  // namespace go2

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)

/// The fields of `T`, in the order in which they are sent and stored.
#define GO2_FIELDS(T, ...) \
  template <> struct Fields<T> { \
    using Type = T; \
    template <class Visit> static void each([[maybe_unused]] Visit&& visit) { GO2_EACH(GO2_FIELD, __VA_ARGS__) } \
  }

/// Declares `T` together with its fields. `list(EACH)` must call `EACH(type, name, default)` for every one.
#define GO2_RECORD(T, list) \
  struct T { list(GO2_DECLARED) }; \
  template <> struct Fields<T> { \
    using Type = T; \
    template <class Visit> static void each(Visit&& visit) { list(GO2_VISITED) } \
  }

/// The members of the enum `T`. Recordings hold their values, so a member is only ever appended.
#define GO2_NAMES(T, ...) \
  template <> struct Names<T> { \
    using Type = T; \
    static constexpr const char* kType = #T; \
    static constexpr std::pair<const char*, T> kAll[]{GO2_EACH(GO2_NAME, __VA_ARGS__)}; \
  }; \
  static_assert(lists_each_value<T>())

#define GO2_FIELD(name) visit(#name, &Type::name);
#define GO2_DECLARED(type, name, value) type name = value;
#define GO2_VISITED(type, name, value) GO2_FIELD(name)
#define GO2_NAME(name) {#name, Type::name},

// Applies a macro to each of up to 40 arguments. Each scan of the text handles one more.
#define GO2_EACH(apply, ...) __VA_OPT__(GO2_SCAN3(GO2_EACH_FIRST(apply, __VA_ARGS__)))
#define GO2_EACH_FIRST(apply, first, ...) apply(first) __VA_OPT__(GO2_EACH_REST GO2_PARENTHESES (apply, __VA_ARGS__))
#define GO2_EACH_REST() GO2_EACH_FIRST
#define GO2_PARENTHESES ()
#define GO2_SCAN3(...) GO2_SCAN2(GO2_SCAN2(GO2_SCAN2(__VA_ARGS__)))
#define GO2_SCAN2(...) GO2_SCAN1(GO2_SCAN1(GO2_SCAN1(__VA_ARGS__)))
#define GO2_SCAN1(...) GO2_SCAN0(GO2_SCAN0(GO2_SCAN0(__VA_ARGS__)))
#define GO2_SCAN0(...) __VA_ARGS__

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
