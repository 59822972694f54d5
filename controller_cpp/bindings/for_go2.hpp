// Binds a constructor whose first argument is the robot, which for Python is always the Go2.
#pragma once

#include <memory>

#include "robots/go2/spec.hpp"

namespace go2::bindings {

template <class T, class... Argument>
std::unique_ptr<T> make_for_go2(Argument... arguments) {
  return std::make_unique<T>(go2_robot(), arguments...);
}

}  // namespace go2::bindings
