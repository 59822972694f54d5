#include "supervisor/roster.hpp"

#include <stdexcept>

#include "common/archive.hpp"

namespace go2 {

Roster::Roster(std::vector<Team> teams, int joints) {
  if (teams.empty() || teams.size() > kMostPolicies) throw std::invalid_argument("there is no policy, or too many");
  policies_.reserve(teams.size());
  for (Team& team : teams) {
    const Drivers& added = policies_.emplace_back(std::move(team.controllers), team.seats, joints);
    needs_map_ = needs_map_ || added.traits().needs_map;
  }
}

uint32_t Roster::late_results() const {
  uint32_t total = 0;
  for (const Drivers& policy : policies_) total += policy.late_results();
  return total;
}

void Roster::line_up(double now_s, uint8_t place) {
  next_ = place;
  lined_up_s_ = now_s;
}

void Roster::switch_to_next() {
  policies_[next_].number_jobs_after(present());
  place_ = next_;
}

void Roster::each_state(Archive& visit) {
  for (Drivers& policy : policies_) policy.each_state(visit);
  visit(place_, next_, lined_up_s_);
  if (std::max(place_, next_) >= size()) place_ = next_ = 0;  // from a damaged snapshot
}

}  // namespace go2
