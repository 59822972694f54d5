// Describes the stored types in JSON, so that a recording can be read without the build that wrote it.
#pragma once

#include <string>

namespace go2 {

/// Each type of a step as a list of [name, type, count], with NumPy's names for numbers, and each enum's members.
std::string step_layout_json(int joints);

}  // namespace go2
