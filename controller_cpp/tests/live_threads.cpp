// The live loop, its guardian and a recorder's thread on real DDS and UDP, for ThreadSanitizer.
// Arguments: libddsc, its XML, libonnxruntime, and the model of test/live_threads.py.
#include <fstream>
#include <iostream>
#include <sstream>

#include "live/live_guardian.hpp"
#include "live/live_loop.hpp"
#include "robots/go2/sdk2.hpp"
#include "tests/tiny_policy.hpp"

namespace {

using namespace go2;

bool walk(std::span<char*> arguments) {
  const DdsSettings dds{arguments[1], 9, arguments[2]};
  PolicySpec policy = testing::tiny_policy(true);
  policy.model.bytes = (std::ostringstream() << std::ifstream(arguments[4], std::ios::binary).rdbuf()).str();
  policy.model.outputs[1].name = "next_memory";

  Participant robot(dds);
  const Participant::Writer<sdk2::LowState_> states(robot, sdk2::kLowStateTopic);
  const LiveGuardian guardian(go2_robot(), dds, 5, 3, false);
  StepLog log(kJoints, 1 << 20, 0.2);
  LiveLoop loop(go2_robot(), {.state_timeout_s = 5, .inference_timeout_s = 5}, testing::alone(policy), dds,
                arguments[3], {.require_guardian = true}, &log);
  size_t recorded = 0;
  std::jthread recorder([&](const std::stop_token& stop) {
    for (Ticker ticker; !stop.stop_requested(); ticker.wait()) recorded += log.drain().size();
  });

  Endpoint client(0);
  Ticker ticker;
  int walked = 0;
  for (uint32_t step = 1; step < 60000 && loop.failure().empty(); ++step, ticker.wait()) {
    states.write(
        sdk2::encode(RobotState{.q = testing::kStanding, .accelerometer = {0, 0, kGravity}, .tick_ms = 2 * step}));
    const Telemetry telemetry = loop.telemetry();
    const Mode mode = telemetry.status.mode;
    walked += mode == Mode::walking && guardian.watch() == Watch::armed ? 1 : 0;
    if (walked > 1000) {
      loop.wind_down(Request::lie_down);
      if (mode == Mode::passive) break;
    } else if (step % 20 == 0) {
      const uint16_t port = controller_port(dds.domain);
      client.send(port, ModeRequest{step, mode == Mode::passive ? Request::stand : Request::walk});
      client.send(port, VelocityCommand{{0.5, 0, 0}});
      client.send(port, MapUpdate{telemetry.odometry_frame, testing::level_floor()});
      client.send(port, Subscribe{});
    }
  }
  loop.stop();
  recorder.request_stop();
  recorder.join();
  std::cout << "Walked " << walked << " steps, and recorded " << recorded << " bytes\n";
  return walked > 1000 && recorded > 0 && loop.telemetry().status.mode == Mode::passive;
}

}  // namespace

int main(int count, char** arguments) try {
  return count == 5 && walk({arguments, 5}) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
