// The parts of the two extension modules. `_core` runs a robot; `_sim` links MuJoCo and knows the
// ground truth, and the controller's process never loads it.
#pragma once

#include <nanobind/nanobind.h>

namespace go2::bindings {

namespace py = nanobind;

void bind_types(py::module_& module);
void bind_policy(py::module_& module);
void bind_recording(py::module_& module);
void bind_emulated_robot(py::module_& module);
void bind_services(py::module_& module);
void bind_listeners(py::module_& module);
void bind_real_map(py::module_& module);
void bind_training(py::module_& module);

}  // namespace go2::bindings
