// go2_deploy.sim._sim: the simulated robot, its lidar, and lockstep trials.
#include "bindings/for_robot.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "sim/lockstep.hpp"

namespace go2 {

GO2_FIELDS(RobotParts, base_body, accelerometer, joints, foot_geoms, torque_limit_nm, leg_of_foot_geom, robot);
GO2_FIELDS(L1Settings, point_share, frame_rate_hz, latency_s, dropped_share, outage_s, outage_every_s, range_noise_m,
           drift_per_m, right_half_invalid, height_offset_m, frozen_after_m, lost_after_m, mounting, sweep_s, range_m,
           misplaced, payload_top_m);
GO2_FIELDS(L1Emulator::Traits, point_share, frame_rate_hz, latency_s, dropped_share, range_noise_m, drift_per_m);
GO2_FIELDS(LikeHardware, mounting, cloud_latency_s);
GO2_FIELDS(Failure, joint, at_s, strength, locked, flagged);
GO2_FIELDS(SensorSpec, angle_noise_rad, speed_noise, torque_noise_nm, speed_scale, speed_ripple, imu_mounting,
           heading_drift_rad_per_s, gyro_noise, gyro_step, gyro_vibration, gyro_bias, accelerometer_noise,
           accelerometer_scale, accelerometer_period_s, accelerometer_bias);
GO2_FIELDS(GearSpec, zero_rad, backlash_rad, flex_rad_per_nm);
GO2_FIELDS(Flaws, sensors, gears, motors, start_temperature_c, command_delay_s, command_jitter_s, state_delay_s,
           packet_loss, failures);

namespace bindings {
namespace {

/// The C struct inside one of MuJoCo's own Python objects.
template <class T>
T* unwrap(const py::object& object, const char* type) {
  if (!py::isinstance(object, py::module_::import("mujoco").attr(type)))
    throw py::type_error(std::string("expected an ") + type);
  return reinterpret_cast<T*>(object.attr("_address").cast<uintptr_t>());  // NOLINT(performance-no-int-to-ptr)
}

/// `step` returns a row for each contact: its two geoms, its normal force, its normal and its position.
OtherEngine engine_calling(const py::function& step, int geoms) {
  using Row = std::tuple<int, int, double, std::array<double, 3>, std::array<double, 3>>;
  return [step, geoms] {
    const py::gil_scoped_acquire gil;  // `Lockstep::advance` runs without it
    std::vector<ContactPoint> contacts;
    for (const auto& [first, second, normal_n, normal, position] : step().cast<std::vector<Row>>()) {
      if (std::max(first, second) >= geoms) throw py::index_error("a contact names a geom that the model lacks");
      contacts.push_back({first, second, normal_n, vec3_at(normal.data()), vec3_at(position.data())});
    }
    return contacts;
  };
}

void bind_plant(py::module_& module) {
  bind_record<RobotParts>(module, "RobotParts");
  module.attr("LOCK_PLAY_RAD") = kLockPlayRad;
  bind_record<Failure>(module, "Failure");
  bind_record<SensorSpec>(module, "SensorSpec");
  bind_record<GearSpec>(module, "GearSpec");
  bind_record<Flaws>(module, "Flaws");
  py::class_<Plant>(module, "Plant")
      .def(py::init([](const py::object& model, const py::object& data, const RobotParts& parts, const Flaws& flaws,
                       uint64_t seed, const std::optional<py::function>& engine) {
             if (parts.foot_geoms.size() != parts.leg_of_foot_geom.size()) throw py::value_error("a foot has no leg");
             const mjModel* compiled = unwrap<mjModel>(model, "MjModel");
             return Plant(robot_of(parts.robot), compiled, unwrap<mjData>(data, "MjData"), parts, flaws, seed,
                          engine ? engine_calling(*engine, static_cast<int>(compiled->ngeom)) : OtherEngine());
           }),
           py::arg("model"), py::arg("data"), py::arg("parts"), py::arg("flaws"), py::arg("seed"),
           py::arg("engine") = py::none(), py::keep_alive<1, 2>(), py::keep_alive<1, 3>())
      .def("step", &Plant::step, py::arg("command"))
      .def("sense", &Plant::sense)
      .def("truth", &Plant::truth)
      .def("push", &Plant::push, py::arg("velocity_change"))
      .def("fail", &Plant::fail, py::arg("failure"))
      .def("resume_at", &Plant::resume_at, py::arg("time_s"))
      .def("pose", &Plant::pose, py::arg("base"), py::arg("q"))
      .def("bodies", [](Plant& self) { return self.movers().poses(); })
      .def(
          "show", [](Plant& self, const Bodies& bodies) { self.movers().show(bodies); }, py::arg("bodies"))
      .def(
          "rewind_movers", [](Plant& self, bool running) { self.movers().rewind(running); }, py::arg("running"))
      .def(
          "send",
          [](Plant& self, int body, const Vec3& position, double yaw_rad, double duration_s) {
            return self.movers().send(body, {duration_s, position, yaw_rad});
          },
          py::arg("body"), py::arg("position"), py::arg("yaw_rad"), py::arg("duration_s"))
      .def("mass_kg", &Plant::mass_kg)
      .def("diverged", &Plant::diverged);
}

void bind_lidar(py::module_& module) {
  bind_record<L1Settings>(module, "L1Settings");
  bind_record<L1Emulator::Traits>(module, "L1Traits");
  py::class_<L1Emulator>(module, "L1Emulator")
      .def(py::init<const L1Settings&, uint64_t>(), py::arg("settings"), py::arg("seed"))
      .def(
          "sweep",
          [](L1Emulator& self, double now_s, Plant& plant, const Pose& estimated_base, const Joints& q) {
            self.sweep(now_s, plant.truth().base, estimated_base, q, [&](auto... rays) { return plant.cast(rays...); });
          },
          py::arg("now_s"), py::arg("plant"), py::arg("estimated_base"), py::arg("q"))
      .def(
          "deliver",
          [](L1Emulator& self, double now_s) {
            const Grid* grid = self.deliver(now_s);
            return grid != nullptr ? std::optional(*grid) : std::nullopt;
          },
          py::arg("now_s"))
      .def("deliver_raw", &L1Emulator::deliver_raw, py::arg("now_s"))
      .def("cloud", &L1Emulator::cloud)
      .def_property_readonly("traits", &L1Emulator::traits);
}

void bind_lockstep(py::module_& module) {
  py::class_<Scorer>(module, "Scorer")
      .def(py::init())
      .def("add", &Scorer::add, py::arg("plant"), py::arg("status"), py::arg("torque_limit_nm"))
      .def("tally", &Scorer::tally);
  bind_record<LikeHardware>(module, "LikeHardware");
  py::class_<Lockstep>(module, "Lockstep")
      .def(py::init(&make_for<Lockstep, Plant&, const CoreSettings&, const Lineup&, const std::string&,
                              const L1Settings&, uint64_t, StepLog*, const std::optional<LikeHardware>&>),
           py::arg("robot"), py::arg("plant"), py::arg("settings"), py::arg("lineup"), py::arg("onnxruntime_library"),
           py::arg("lidar"), py::arg("seed"), py::arg("log").none(true), py::arg("like_hardware") = py::none(),
           py::keep_alive<1, 3>(), py::keep_alive<1, 9>())
      .def("command", &Lockstep::command, py::arg("velocity"))
      .def("hold", &Lockstep::hold, py::arg("posture"))
      .def("request", &Lockstep::request, py::arg("request"))
      .def("choose_policy", &Lockstep::choose_policy, py::arg("place"))
      .def("advance", &Lockstep::advance, py::arg("duration_s"), py::arg("until_asked") = false,
           py::call_guard<py::gil_scoped_release>())
      .def("asked", &Lockstep::asked)
      .def("answer", &Lockstep::answer, py::arg("outputs"))
      .def("status", &Lockstep::status)
      .def("has_map", &Lockstep::has_map)
      .def_readwrite("remote", &Lockstep::remote)
      .def("motors", &Lockstep::motors)
      .def("observation", &Lockstep::observation)
      .def("grid", &Lockstep::grid)
      .def("take_truths", &Lockstep::take_truths)
      .def("take_bodies", &Lockstep::take_bodies)
      .def("take_clouds", &Lockstep::take_clouds)
      .def("take_sightings", &Lockstep::take_sightings)
      .def_readwrite("keeps_sightings", &Lockstep::keeps_sightings)
      .def_readwrite("scorer", &Lockstep::scorer)
      .def_readwrite("external", &Lockstep::external)
      .def_readwrite("states_connected", &Lockstep::states_connected)
      .def_readwrite("commands_connected", &Lockstep::commands_connected)
      .def_readwrite("map_connected", &Lockstep::map_connected);
}

}  // namespace
}  // namespace bindings
}  // namespace go2

PYBIND11_MODULE(_sim, module) {
  using namespace go2::bindings;
  if (mj_version() != mjVERSION_HEADER) throw py::import_error("go2_deploy was built for another MuJoCo; reinstall it");
  py::module_::import("go2_deploy._core");
  bind_plant(module);
  bind_lidar(module);
  bind_lockstep(module);
  bind_training(module);
}
