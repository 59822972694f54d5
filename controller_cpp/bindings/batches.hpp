// What the batches of training robots share.
#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include "bindings/arrays.hpp"
#include "controllers/controller.hpp"

namespace go2::bindings {

/// What each robot's controller would be told in one step, but for the command, which a teacher may have of its own.
struct Situations {
  std::vector<Situation> each;
};

/// Calls `work(robot)` once for each robot, on `threads` threads. It must not throw.
template <class Work>
void for_each_robot(py::ssize_t robots, int threads, const Work& work) {
  // Neighbours share cache lines, so each thread takes a run of them.
  constexpr py::ssize_t kRun = 8;
  std::atomic<py::ssize_t> next = 0;
  const auto take_runs = [&] {
    for (py::ssize_t first = next.fetch_add(kRun); first < robots; first = next.fetch_add(kRun))
      for (py::ssize_t robot = first; robot < std::min(first + kRun, robots); ++robot) work(robot);
  };
  std::vector<std::jthread> helpers;
  for (int i = 1; i < threads && i * kRun < robots; ++i) helpers.emplace_back(take_runs);
  take_runs();
}

}  // namespace go2::bindings
