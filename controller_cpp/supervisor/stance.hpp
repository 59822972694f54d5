// Whether a controller could walk away from where another has brought the robot.
#pragma once

#include "mapping/ground.hpp"

namespace go2 {

/// The feet show a step. Only the `map`, which may be null, shows a gap or a sill between them. What `present` has
/// taken, a controller with the same abilities can take too.
bool can_take_the_stance(const Abilities& next, const Abilities& present, const Soles& soles, const MapView* map);

}  // namespace go2
