// The controllers of one policy: the one that walks, and those that take over from it.
#pragma once

#include "controllers/controller.hpp"
#include "controllers/seats.hpp"

namespace go2 {

/// That one core can switch between.
inline constexpr size_t kMostPolicies = 8;

struct Team {
  Controllers controllers;
  Seats seats;
};

}  // namespace go2
