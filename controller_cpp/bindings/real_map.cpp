// The map's real sources, and the mapper behind them.
#include "mapping/real_map.hpp"

#include "bindings/arrays.hpp"
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "mapping/cloud.hpp"
#include "supervisor/core.hpp"
#include "transport/dds/dds.hpp"
#include "transport/dds/ros_messages.hpp"

namespace go2::bindings {
namespace {

template <class Message>
struct Feed {
  Feed(const DdsSettings& settings, const std::string& topic, int depth)
      : participant(settings), reader(participant, topic, {.depth = depth}) {}

  std::optional<decltype(sdk2::decode(Message{}))> take() {
    const Message* message = reader.take();
    return message != nullptr ? std::optional(sdk2::decode(*message)) : std::nullopt;
  }

  static void bind(py::module_& module, const char* name) {
    py::class_<Feed>(module, name)
        .def(py::init<const DdsSettings&, const std::string&, int>(), py::arg("dds"), py::arg("topic"),
             py::arg("depth"))
        .def("take", &Feed::take);
  }

  Participant participant;
  Participant::Reader<Message> reader;
};

void bind_measurements(py::module_& module) {
  static_assert(sizeof(RawCloud::Point) == 5 * sizeof(double));
  py::class_<RawCloud>(module, "RawCloud")
      .def(py::init([](double stamp_s, const Array<double>& points) {
             require_shape(points, {kAny, 5}, "points");
             RawCloud cloud{stamp_s, {}};
             for (py::ssize_t i = 0; i < points.shape(0); ++i)
               cloud.points.push_back({vec3_at(points.data(i)), points.at(i, 3), points.at(i, 4)});
             return cloud;
           }),
           py::arg("stamp_s"), py::arg("points"))
      .def_readwrite("stamp_s", &RawCloud::stamp_s)
      .def(
          "points",
          [](const RawCloud& cloud) {
            return Array<double>({std::ssize(cloud.points), py::ssize_t{5}},
                                 reinterpret_cast<const double*>(cloud.points.data()));
          },
          "Rows of x, y, z, the seconds since the stamp, and the intensity.");
  py::class_<StampedPose>(module, "StampedPose")
      .def_readonly("stamp_s", &StampedPose::stamp_s)
      .def_readonly("frame", &StampedPose::frame)
      .def_readonly("child_frame", &StampedPose::child_frame)
      .def_readonly("pose", &StampedPose::pose);
  py::class_<ElevationImage>(module, "ElevationImage")
      .def_readonly("stamp_s", &ElevationImage::stamp_s)
      .def_readonly("frame", &ElevationImage::frame);
}

}  // namespace

void bind_real_map(py::module_& module) {
  bind_measurements(module);
  module.def("raw_cloud", [](const Cloud& cloud) { return cloud.raw(); }, py::arg("cloud"));
  module.attr("CLOUD_TOPIC") = sdk2::kCloudTopic;
  Feed<sdk2::PointCloud2_>::bind(module, "CloudSource");
  Feed<sdk2::Odometry_>::bind(module, "OdometrySource");
  Feed<sdk2::GridMap_>::bind(module, "GridMapSource");
  py::class_<RealMap>(module, "RealMap")
      .def(py::init<Mounting, double, double>(), py::arg("mounting"), py::arg("latency_s"),
           py::arg("payload_top_m") = 0.0)
      .def(
          "follow",
          [](RealMap& map, const Status& status) {
            map.follow({status.state_time_s, status.odometry.pose, status.state.q});
          },
          py::arg("status"))
      .def("align", &RealMap::align, py::arg("time_s"), py::arg("base"))
      .def("aligned", &RealMap::aligned)
      .def("add", &RealMap::add, py::arg("cloud"), py::arg("arrival_s"))
      .def("fuse", &RealMap::fuse, py::arg("now_s"))
      .def("cloud", [](const RealMap& map) { return Cloud::of(map.sweeps()); })
      .def("host_time_s", &RealMap::host_time_s, py::arg("lidar_stamp_s"))
      .def("adapt", &RealMap::adapt, py::arg("image"), py::arg("age_s"));
}

}  // namespace go2::bindings
