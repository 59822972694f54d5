"""That the benchmarks measure what they say. Their speeds are not judged here."""

import sys

import pytest
from support import DOMAIN, needs_ros


def by_name(ended):
    assert ended.status in (0, 1), ended.err
    return {figure["name"]: figure["value"] for figure in ended.json["figures"]}


def test_a_policy_tick_allocates_nothing(go2):
    figures = by_name(go2("bench", "tick", "--json"))
    assert figures["allocations in all the ticks"] == 0
    assert figures["policy tick"] > figures["the step that builds the observation"] > 0
    go2("bench", "tik").refused("Did you mean 'tick'")


@pytest.mark.long
def test_a_planners_scans_are_set_against_a_plain_trial(go2):
    figures = by_name(go2("bench", "planner", "--json"))
    assert figures["with a scan at 10 Hz / plain trial"] > 0 and figures["student with a scan at 10 Hz"] > 0


@pytest.mark.long
@needs_ros
def test_the_stack_on_simulated_time_is_set_against_lockstep(spawn):
    command = sys.executable, "-m", "go2_deploy", "bench", "speed", "--seconds=1", f"--domain={DOMAIN}", "--json"
    figures = by_name(spawn.command(*command).end())
    assert figures["--speed max / lockstep"] == pytest.approx(figures["--speed max"] / figures["lockstep"])
    assert figures["--speed max"] > 0
