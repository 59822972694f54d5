#include "controllers/policy/policy_spec.hpp"

#include <numeric>

namespace go2 {

size_t TermSpec::size(size_t joints) const {
  if (!picked.empty()) return picked.size();
  switch (term) {
    case Term::joint_lost:
    case Term::joint_failed:
    case Term::joint_pos:
    case Term::joint_vel:
    case Term::last_action:
      return joints;
    case Term::foot_contact:
    case Term::leg_phase:
      return kMaxFeet;
    case Term::gait_phase:
    case Term::roll_pitch:
      return 2;
    case Term::swing_height:
      return 1;
    case Term::map:
      return map.size();
    case Term::external:
    case Term::constant:
      return scale.size();
    default:
      return 3;
  }
}

size_t TensorSpec::size() const { return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()); }

size_t total_size(const std::vector<TensorSpec>& tensors) {
  size_t total = 0;
  for (const TensorSpec& tensor : tensors) total += tensor.size();
  return total;
}

bool PolicySpec::observes(Term term) const {
  return std::ranges::any_of(
      inputs, [&](const InputSpec& input) { return std::ranges::count(input.terms, term, &TermSpec::term) > 0; });
}

}  // namespace go2
