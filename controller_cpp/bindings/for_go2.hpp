// Binds a constructor whose first argument is the robot, which for Python is always the Go2.
#pragma once

#include <new>

#include "robots/go2/spec.hpp"

namespace go2::bindings {

template <class T, class... Argument>
void init_for_go2(T* self, Argument... arguments) {
  new (self) T(go2_robot(), arguments...);
}

}  // namespace go2::bindings
