#include <doctest/doctest.h>

#include "live/interlocks.hpp"

namespace go2 {

TEST_CASE("a stop is held until it is released, or its sender falls silent") {
  StopHold stop;
  CHECK_FALSE(stop.held(0));
  stop.hear(5, true);
  CHECK(stop.held(5.99));
  CHECK_FALSE(stop.held(6.01));
  stop.hear(7, true);
  stop.hear(7.1, false);
  CHECK_FALSE(stop.held(7.1));
}

TEST_CASE("a heartbeat that never came is missing, and one that ends is lost once") {
  HeartbeatWatch heartbeat(0.5);
  CHECK(heartbeat.missing());
  CHECK_FALSE(heartbeat.just_lost(100));
  for (const double beat_s : {101.0, 110.0}) {
    heartbeat.hear(beat_s);
    CHECK_FALSE(heartbeat.just_lost(beat_s + 0.49));
    CHECK_FALSE(heartbeat.missing());
    CHECK(heartbeat.just_lost(beat_s + 0.51));
    CHECK_FALSE(heartbeat.just_lost(beat_s + 0.52));
    CHECK(heartbeat.missing());
  }
}

TEST_CASE("a heartbeat that is not required is never lost") {
  HeartbeatWatch heartbeat(0);
  heartbeat.hear(1);
  CHECK_FALSE(heartbeat.just_lost(1));
  CHECK_FALSE(heartbeat.just_lost(9));
  CHECK_FALSE(heartbeat.missing());
}

}  // namespace go2
