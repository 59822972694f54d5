#include "estimation/footprints.hpp"
#include "tests/bench.hpp"

namespace go2::testing {
namespace {

/// A trot along x with true heights, whose hind feet land 4 cm past the front ones' prints. Returns what was raised.
double trot(Footprints& prints, double stride_m, double length_m, const auto& ground_z) {
  double raised_m = 0;
  for (int step = 0; step * stride_m / 2 < length_m; ++step) {
    for (const int leg : {step % 2, 3 - step % 2}) {
      const double x = step * stride_m / 2 + (leg < 2 ? 0 : 0.04 - 1.5 * stride_m);
      raised_m += prints.add(leg, {x, leg % 2 == 0 ? -0.13 : 0.13, ground_z(x) + raised_m});
    }
  }
  return raised_m;
}

TEST_CASE("the start of a ramp is not taken for drift") {
  for (const double slope : {-0.33, 0.33}) {
    Footprints prints;
    const double raised_m = trot(prints, 0.3, 4, [&](double x) { return slope * std::max(x - 1.95, 0.0); });
    CHECK(std::abs(raised_m) < 0.005);
    for (int leg = 0; leg < 4; ++leg) CHECK(std::abs(prints.slope_under(leg).x - slope) < 0.01);
  }
}

TEST_CASE("the treads of stairs are level") {
  for (const double stride_m : {0.2, 0.26, 0.3}) {
    Footprints prints;
    CHECK(std::abs(trot(prints, stride_m, 3, [](double x) { return 0.15 * std::floor((x + 0.01) / 0.3); })) < 0.001);
    for (int leg = 0; leg < 4; ++leg) CHECK(norm(prints.slope_under(leg)) == 0);
  }
}

}  // namespace
}  // namespace go2::testing
