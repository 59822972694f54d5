// Whether the robot can pass to another controller from where its feet are.
#pragma once

#include "mapping/ground.hpp"

namespace go2 {

/// The feet show a step. Only the `map`, which may be null, shows a gap or a sill between them. What `present` has
/// taken, a controller with the same abilities can take too.
bool can_take_the_stance(const Abilities& next, const Abilities& present, const Soles& soles, const MapView* map);

/// Every foot of a quadruped is well to one side of the trunk. On a narrower stance, held legs would topple.
bool stands_wide(const Soles& soles, const Pose& base);

}  // namespace go2
