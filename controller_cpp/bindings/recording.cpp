// Recording and replay.
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "recording/replay.hpp"

namespace go2 {

// clang-format off
#define F GO2_FIELD
GO2_FIELDS(Difference, F(step) F(time_s) F(stored_motors) F(motors) F(stored_mode) F(mode) F(stored_trip) F(trip))
#undef F
// clang-format on

void bindings::bind_recording(py::module_& module) {
  py::class_<StepLog>(module, "StepLog")
      .def(py::init<size_t, double>(), py::arg("capacity_bytes"), py::arg("snapshot_period_s"))
      .def("drain",
           [](StepLog& log) {
             const std::vector<std::byte> bytes = log.drain();
             return py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size());
           })
      .def("overflowed", &StepLog::overflowed);
  bind_record<Difference>(module, "Difference");
  py::class_<Replay>(module, "Replay")
      .def(py::init<const CoreSettings&, const std::vector<PolicySpec>&, const std::string&, double>(),
           py::arg("settings"), py::arg("policies"), py::arg("onnxruntime_library"), py::arg("tolerance"))
      .def(
          "feed",
          [](Replay& replay, const py::bytes& steps) {
            return replay.feed(std::as_bytes(std::span(std::string_view(steps))));
          },
          py::arg("steps"))
      .def("status", [](const Replay& replay) { return replay.core().status(); })
      .def("grid", [](const Replay& replay) { return replay.core().grid(); })
      .def("elapsed_s", &Replay::elapsed_s)
      .def("steps", &Replay::steps);
}

}  // namespace go2
