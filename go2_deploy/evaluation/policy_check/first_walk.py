"""Whether a policy is fit for a first walk on a real Go2: the fleet or the twin, with delay and heat."""

import math
import statistics
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from go2_deploy import _core
from go2_deploy.base.settings import Settings
from go2_deploy.evaluation.policy_check import heat
from go2_deploy.evaluation.policy_check.bisection import bisect
from go2_deploy.evaluation.policy_check.failure import Outcome, Sign
from go2_deploy.evaluation.policy_check.finding import Finding
from go2_deploy.evaluation.policy_check.ordeal import MOST_DELAY_S, REAL_DELAY_S, Ordeal, flight
from go2_deploy.evaluation.policy_check.probe import SLOW_SHARE, Track, probe_each
from go2_deploy.evaluation.trials.trial_settings import as_on_hardware
from go2_deploy.policy.bundle import Bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.robots.catalogue import GO2

ROBOTS = 16
_STAIR_RISE_M = 0.15


def _fleet(outcomes: list[Outcome], what: str, speed_m_s: float) -> Finding:
    dangers = [(seed, each.danger) for seed, each in enumerate(outcomes) if each.danger]
    if dangers:
        counts = Counter(danger.how for _, danger in dangers)
        ways = " and ".join(f"{how} on {count}" for how, count in counts.most_common())
        seed, first = dangers[0]
        return Finding("fleet", False, f"it {ways} of {len(outcomes)} {what}. On seed {seed}, {first.detail}")
    shares = [each.figures.get("speed_share", 0.0) for each in outcomes]
    slow = statistics.median(shares) < SLOW_SHARE
    made = f"{min(shares):.0%} to {max(shares):.0%} of {speed_m_s:g} m/s"
    advice = ". That is slow, and a `trim` in its bundle may mend it" * slow
    return Finding("fleet", True, f"it stays calm on all {len(outcomes)} {what}, and makes {made}{advice}", slow)


def _delay(usual: Ordeal) -> Finding:
    stated_s = usual.settings.sim.command_delay_s
    dangers: dict[float, Sign | None] = {}

    def fails(more_s: float) -> bool:
        danger = usual.changed({"sim": {"command_delay_s": (stated_s or 0) + more_s}}).undergo().danger
        dangers[round(more_s, 9)] = danger
        return danger is not None

    most_s = min(MOST_DELAY_S, 0.2 - (stated_s or 0))
    borne_s, failed_s = (0.0, 0.0) if fails(0) else bisect(fails, most_s, _core.STEP_S)
    if failed_s is None or not (danger := dangers[failed_s]):
        return Finding("delay", True, f"it stays calm with {1000 * borne_s:g} ms more delay, the most that was tried")
    found = f"it {danger.how} with {1000 * failed_s:g} ms more delay"
    is_close = failed_s <= 2 * REAL_DELAY_S
    if stated_s is not None:
        return Finding("delay", failed_s > 0, f"{found} than your robot's {1000 * stated_s:g} ms", is_close)
    detail = f"{found}, and real Go2s have up to {1000 * REAL_DELAY_S:g} ms"
    return Finding("delay", failed_s > REAL_DELAY_S, detail, is_close)


def _heat(usual: Ordeal) -> Finding:
    """Only a warning, since the controller lays a hot robot down, and the heating is assumed."""
    outcome = usual.undergo()
    controller = usual.settings.controller
    if usual.settings.sim.motors == "ideal" or not outcome.hottest_joint:
        cause = "it does not finish the walk" if outcome.failure else "ideal motors do not heat"
        return Finding("heat", True, f"not measured, since {cause}", warning=True)
    settles_c = outcome.figures["settles_c"]
    detail = f"its hottest joint, {outcome.hottest_joint}, is heading for {settles_c:.0f} °C, by assumed heating"
    walk_s = heat.time_to_reach_s(controller.hot_c, settles_c, usual.settings.sim.start_temperature_c)
    if math.isfinite(walk_s):
        detail += f". The robot would lie down at {controller.hot_c:g} °C, after {walk_s / 60:.0f} minutes of walking"
    return Finding("heat", True, detail, warning=settles_c > controller.warm_c)


def _stairs(usual: Ordeal) -> Finding:
    """No higher than its bundle says that it can take, since the robot stops short of more."""
    abilities = usual.lineup.walk.description.abilities
    up_m = min(abilities.step_m, _STAIR_RISE_M)
    down_m = min(abilities.drop_m, _STAIR_RISE_M)
    failures = [
        f"{failure.how} on stairs of {100 * abs(rise_m):g} cm {way} ({failure.detail})"
        for way, rise_m in (("up", up_m), ("down", -down_m))
        if (failure := replace(usual, obstacle=flight(rise_m, steps=3)).undergo().failure)
    ]
    if not failures:
        return Finding("stairs", True, f"it takes stairs of {100 * up_m:g} cm up and {100 * down_m:g} cm down")
    advice = "The robot would not stop short of them. `go2 policy stress --apply` writes what it can take"
    return Finding("stairs", True, f"it {' and '.join(failures)}. {advice}", warning=True)


def as_simulated(settings: Settings) -> Settings:
    """What a trial with `--like-hardware` makes of them. Damage that the operator declares is really there."""
    declared = settings.controller.damage
    if declared and not settings.sim.damage:
        settings = settings.changed({"sim": {"damage": declared}})
    return as_on_hardware(settings, GO2)


def first_walk(bundle: Bundle, given: Settings, track: Track) -> list[Finding]:
    settings = as_simulated(given)
    drawn = Ordeal.on_the_level(lineup_for(bundle, settings), settings, like_hardware=True)
    usual = drawn.changed({"sim": {"fleet": False}})
    # The longest comes first, so that the threads end together.
    jobs: list[Callable[[], Finding | Outcome]] = [partial(each, usual) for each in (_delay, _heat, _stairs)]
    jobs += [replace(drawn, seed=seed).undergo for seed in range(ROBOTS)]
    results = probe_each(lambda job: job(), jobs, track)

    what = "robots of the fleet" if settings.sim.fleet else "runs on your robot"
    fleet = _fleet([each for each in results if isinstance(each, Outcome)], what, drawn.speed_m_s)
    findings = [fleet, *(each for each in results if isinstance(each, Finding))]
    return [each if each.passed else replace(each, warning=False) for each in findings]
