"""The checks, in order, and the search for a correction when the policy does not walk."""

import os
import statistics
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from go2_deploy import _core
from go2_deploy.base import resources, writing
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.policy_check.mistakes import Correction, corrections, other_hip_sign
from go2_deploy.evaluation.policy_check.probe import Probe, probe
from go2_deploy.evaluation.trials.run_plan import warn_of_friction, with_trial_friction
from go2_deploy.policy.bundle import DESCRIPTION_FILE, Bundle, description_text, keep_description, member, require_fed
from go2_deploy.policy.for_core import policy_spec
from go2_deploy.policy.trace import TRACE_FILE, first_difference, read_trace
from go2_deploy.robots.go2.joints import joint_range_rad
from go2_deploy.sim.scene import Scene, load_scene

Track = Callable[[Iterable[Probe], int], Iterable[Probe]]
"""Shows the progress of so many walks."""

_NARROW_RAD, _CLEARLY_BETTER = 0.08, 0.85


@dataclass(frozen=True)
class Finding:
    check: str
    passed: bool
    detail: str
    warning: bool = False


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    tried: int
    remedies: list[tuple[Correction, Probe]]
    """The best correction of each mistake that makes it walk, best first."""

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)


def _ranges(bundle: Bundle) -> Finding:
    faults = []
    for joint in bundle.description.joints:
        low, high = joint_range_rad(joint.name)
        if not low <= joint.default_rad <= high:
            faults.append(f"the default of {joint.name}, {joint.default_rad:g}, is outside {low:g} to {high:g}")
        if not 0 < abs(joint.action_scale) <= 5:
            faults.append(f"the action scale of {joint.name} is {joint.action_scale:g}")
    return Finding(
        "ranges", not faults, "; ".join(faults[:3]) or "the default pose and the action scales suit the joints"
    )


def _timing(bundle: Bundle) -> Finding:
    model, description = _core.Model(onnxruntime_library(), bundle.spec.model), bundle.description
    inputs = _core.Observer(bundle.spec).observe(_core.Status(), 0, [0] * 12, _core.Grid())
    times_s: list[float] = []
    while len(times_s) < 5 or (len(times_s) < 200 and sum(times_s) < 1):
        started_s = time.thread_time()
        model.run(inputs)
        times_s.append(time.thread_time() - started_s)
    taken_s, allowed_s = statistics.median(times_s), description.action_delay_s
    allowed = f"the {allowed_s * 1e3:g} ms action delay in a {description.period_s * 1e3:g} ms period"
    detail = f"{taken_s * 1e3:.2f} ms, of {allowed}"
    return Finding("inference", taken_s < allowed_s, detail)


def _trace(bundle: Bundle) -> Finding:
    if not (bundle.folder / TRACE_FILE).exists():
        return Finding("trace", True, "the bundle has none")
    trace = read_trace(member(bundle.folder, TRACE_FILE))
    difference = first_difference(bundle, trace)
    return Finding("trace", difference is None, difference or f"all {len(trace.steps)} steps match")


def describe(walk: Probe) -> str:
    shares = [
        f"{walk.figures[name]:.0%} of the commanded {what}"
        for name, what in (("speed_share", "speed"), ("yaw_rate_share", "turn"))
        if name in walk.figures
    ]
    return (
        f"it {'; '.join(walk.faults)}" if walk.faults else f"it stands and walks, at {' and '.join(shares) or 'zero'}"
    )


def _real_motors(walk: Probe) -> Finding:
    """Gives a warning at worst, since no change to the description would cure what it finds."""
    advice = ". Run `go2 suite main` before you trust it on a robot" * bool(walk.faults)
    return Finding("motors", True, f"on measured motors {describe(walk)}{advice}", warning=bool(walk.faults))


def _try(correction: Correction, bundle: Bundle, scene: Scene, settings: Settings) -> Probe:
    spec = policy_spec(correction.description, bundle.spec.model)
    return probe(Bundle(bundle.folder, correction.description, bundle.model, spec), scene, settings, thorough=False)


def _remedies(
    candidates: list[Correction], attempt: Callable[[Correction], Probe], track: Track
) -> list[tuple[Correction, Probe]]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        walks = list(track(pool.map(attempt, candidates), len(candidates)))
    best: dict[str, tuple[Correction, Probe]] = {}
    for correction, walk in sorted(zip(candidates, walks, strict=True), key=lambda pair: pair[1].cost):
        if not walk.faults:
            best.setdefault(correction.mistake, (correction, walk))
    return list(best.values())


def check(bundle: Bundle, settings: Settings, track: Track = lambda walks, _: walks) -> Verdict:
    """A bundle that has loaded has passed the check of its shapes."""
    require_fed(bundle)
    scene = load_scene(resources.SHIPPED + "flat", settings.sim)
    warn_of_friction(scene, settings)
    chosen = with_trial_friction(scene, settings)
    # Trainers have ideal motors. On others, a sound description could be "corrected" to make up for them.
    settings = chosen.changed({"sim": {"motors": "ideal"}})
    tensors = ", ".join(f"{each.name} {each.shape}" for each in [*bundle.spec.model.inputs, *bundle.spec.model.outputs])
    findings = [Finding("shapes", True, tensors), _ranges(bundle), _timing(bundle), _trace(bundle)]
    walk, attempt = probe(bundle, scene, settings), partial(_try, bundle=bundle, scene=scene, settings=settings)
    # Most policies survive the wrong hip sign, and some walk narrow by nature. So try the other sign, and compare.
    if not walk.faults and (inward_rad := walk.figures["hips_inward_rad"]) > _NARROW_RAD:
        other = attempt(flipped := other_hip_sign(bundle.description))
        if not other.faults and other.cost < _CLEARLY_BETTER * walk.cost:
            detail = f"it walks with its legs turned {inward_rad:.2f} rad inward, and better with the other hip sign"
            return Verdict([*findings, Finding("trial", False, detail)], 1, [(flipped, other)])
    findings.append(Finding("trial", not walk.faults, describe(walk)))
    if not walk.faults and chosen.sim.motors != "ideal":
        findings.append(_real_motors(probe(bundle, scene, chosen)))
    candidates = corrections(bundle.description) if walk.faults else []
    return Verdict(findings, len(candidates), _remedies(candidates, attempt, track))


def apply(bundle: Bundle, correction: Correction) -> Path:
    """Rewrites the bundle's description, and returns where the old one is kept."""
    if bundle.folder.resolve().is_relative_to(resources.CONFIG_DIR.resolve()):
        raise InputError(f"{bundle.folder}: a shipped policy is never changed. Copy it first.")
    path = bundle.folder / DESCRIPTION_FILE
    try:
        kept = keep_description(bundle.folder)
        with writing.replacing(path) as unfinished:
            unfinished.write_text(description_text(correction.description), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return kept
