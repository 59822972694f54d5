// The parts of the two extension modules. `_core` runs a robot; `_sim` links MuJoCo and knows the
// ground truth, and the controller's process never loads it.
#pragma once

#include <pybind11/pybind11.h>

namespace go2::bindings {

void bind_types(pybind11::module_& module);
void bind_policy(pybind11::module_& module);
void bind_mpc(pybind11::module_& module);
void bind_lineup(pybind11::module_& module);
void bind_recording(pybind11::module_& module);
void bind_emulated_robot(pybind11::module_& module);
void bind_services(pybind11::module_& module);
void bind_listeners(pybind11::module_& module);
void bind_real_map(pybind11::module_& module);
void bind_policy_batch(pybind11::module_& module);
void bind_training(pybind11::module_& module);

}  // namespace go2::bindings
