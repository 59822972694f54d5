// Both ends of SDK2's request-and-reply services, such as the robot's sport mode.
#include "bindings/modules.hpp"
#include "bindings/records.hpp"
#include "transport/dds/dds.hpp"
#include "transport/dds/ros_messages.hpp"

namespace go2 {

/// A request, or its reply.
struct Call {
  int64_t id = 0, api_id = 0;
  std::string json;
  int32_t code = 0;
};
GO2_FIELDS(Call, id, api_id, json, code);

namespace bindings {
namespace {

/// Another program's text may be anything, and Python's must be UTF-8.
std::string ascii(const char* characters) {
  std::string text = sdk2::text(characters);
  std::ranges::replace_if(text, [](unsigned char c) { return c > 127; }, '?');
  return text;
}

Call call_of(const sdk2::Request_& request) { return {request.id, request.api_id, ascii(request.parameter)}; }
Call call_of(const sdk2::Response_& reply) { return {reply.id, reply.api_id, ascii(reply.data), reply.code}; }

/// One end of a service: the client's writes requests, and the server's responses.
template <class Out, class In>
struct RpcEnd {
  static constexpr bool kClient = std::is_same_v<Out, sdk2::Request_>;
  static constexpr Delivery kDelivery{.depth = 32, .reliable = true};

  RpcEnd(const DdsSettings& settings, const std::string& service)
      : participant(settings),
        in(participant, "rt/api/" + service + (kClient ? "/response" : "/request"), kDelivery),
        out(participant, "rt/api/" + service + (kClient ? "/request" : "/response"), kDelivery) {}

  void send(Call call) const {
    if constexpr (kClient) {
      out.write({.id = call.id, .api_id = call.api_id, .parameter = call.json.data()});
    } else {
      out.write({.id = call.id, .api_id = call.api_id, .code = call.code, .data = call.json.data()});
    }
  }
  std::optional<Call> take() {
    const In* message = in.take();
    return message != nullptr ? std::optional(call_of(*message)) : std::nullopt;
  }

  static void bind(py::module_& module, const char* name) {
    py::class_<RpcEnd>(module, name)
        .def(py::init<const DdsSettings&, const std::string&>(), py::arg("dds"), py::arg("service"))
        .def("send", &RpcEnd::send, py::arg("call"))
        .def("take", &RpcEnd::take);
  }

  Participant participant;
  Participant::Reader<In> in;
  Participant::Writer<Out> out;
};

}  // namespace

void bind_services(py::module_& module) {
  bind_record<Call>(module, "Call");
  RpcEnd<sdk2::Request_, sdk2::Response_>::bind(module, "RpcClient");
  RpcEnd<sdk2::Response_, sdk2::Request_>::bind(module, "RpcServer");
}

}  // namespace bindings
}  // namespace go2
