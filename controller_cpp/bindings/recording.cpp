// Recording and replay.
#include "bindings/arrays.hpp"
#include "bindings/for_robot.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "recording/layout.hpp"
#include "recording/replay.hpp"
#include "recording/shadow_run.hpp"
#include "recording/snapshot.hpp"
#include "robots/go2/serialised.hpp"

namespace go2 {

GO2_FIELDS(Difference, step, time_s, stored_motors, motors, stored_mode, mode, stored_trip, trip);

namespace bindings {
namespace {

std::span<const std::byte> bytes_of(const py::bytes& bytes) {
  return std::as_bytes(std::span(std::string_view(bytes)));
}

void bind_bags(py::module_& module) {
  module.def(
      "read_low_state", [](const py::bytes& cdr) { return sdk2::read_low_state(bytes_of(cdr)); }, py::arg("cdr"));
  module.def(
      "read_low_command", [](const py::bytes& cdr) { return sdk2::read_low_command(bytes_of(cdr)); }, py::arg("cdr"));
  py::class_<ShadowRun>(module, "ShadowRun")
      .def(py::init(&make_for<ShadowRun, const CoreSettings&, const Lineup&, StepLog*>), py::arg("robot"),
           py::arg("settings"), py::arg("lineup"), py::arg("log").none(true), py::keep_alive<1, 5>())
      .def(
          "step",
          [](ShadowRun& run, double now_s, const std::optional<RobotState>& state,
             const std::optional<MotorCommand>& sent) {
            run.step(now_s, state ? &*state : nullptr, sent ? &*sent : nullptr);
          },
          py::arg("now_s"), py::arg("state"), py::arg("sent"))
      .def("status", &ShadowRun::status)
      .def("runaway", &ShadowRun::runaway)
      .def("dead", &ShadowRun::dead);
}

}  // namespace
}  // namespace bindings

void bindings::bind_recording(py::module_& module) {
  py::class_<Note>(module, "Note")
      .def_readonly("time_s", &Note::time_s)
      .def_readonly("policy", &Note::policy)
      .def_readonly("answering_policy", &Note::answering_policy)
      .def_readonly("status", &Note::status)
      .def("observation", [](const Note& note) { return to_array<float>(note.observation); })
      .def("action", [](const Note& note) { return to_array<float>(note.action); });
  py::class_<StepLog>(module, "StepLog")
      .def(py::init([](RobotKind robot, size_t capacity_bytes, double snapshot_period_s) {
             return std::make_unique<StepLog>(robot_of(robot).joints, capacity_bytes, snapshot_period_s);
           }),
           py::arg("robot"), py::arg("capacity_bytes"), py::arg("snapshot_period_s"))
      .def("drain",
           [](StepLog& log) {
             std::vector<Note> notes;
             const std::vector<std::byte> bytes = log.drain(&notes);
             return std::pair(py::bytes(reinterpret_cast<const char*>(bytes.data()), bytes.size()), std::move(notes));
           })
      .def("overflowed", &StepLog::overflowed);
  bind_record<Difference>(module, "Difference");
  py::class_<Replay>(module, "Replay")
      .def(py::init(&make_for<Replay, const CoreSettings&, const Lineup&, const std::string&, double>),
           py::arg("robot"), py::arg("settings"), py::arg("lineup"), py::arg("onnxruntime_library"),
           py::arg("tolerance"))
      .def(
          "feed", [](Replay& replay, const py::bytes& steps) { return replay.feed(bytes_of(steps)); }, py::arg("steps"))
      .def("steps", &Replay::steps);
  bind_bags(module);
  module.def(
      "step_layout_json", [](RobotKind robot) { return step_layout_json(robot_of(robot).joints); }, py::arg("robot"));
  module.def(
      "snapshot_layout",
      [](RobotKind robot, const CoreSettings& settings, const Lineup& lineup) {
        Core core(robot_of(robot), settings, make_teams(robot_of(robot), settings, lineup));
        return snapshot_layout(core);
      },
      py::arg("robot"), py::arg("settings"), py::arg("lineup"));
}

}  // namespace go2
