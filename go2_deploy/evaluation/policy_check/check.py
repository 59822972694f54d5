"""The checks, in order, and the search for a correction when the policy does not walk."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from go2_deploy import _core
from go2_deploy.base import resources, writing
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.policy_check.failure import STALLED_SHARE
from go2_deploy.evaluation.policy_check.finding import Finding
from go2_deploy.evaluation.policy_check.first_walk import first_walk
from go2_deploy.evaluation.policy_check.mistakes import Correction, corrections, other_hip_sign
from go2_deploy.evaluation.policy_check.probe import (
    HOLD_S,
    Probe,
    Stand,
    Track,
    as_trained,
    describe,
    probe,
    probe_each,
    stand,
)
from go2_deploy.evaluation.trials.run_plan import warn_of_friction
from go2_deploy.policy.bundle import (
    DESCRIPTION_FILE,
    AnyDescription,
    Bundle,
    Learned,
    Mpc,
    description_text,
    keep_description,
    load_bundle,
    member,
    require_fed,
    require_pair,
)
from go2_deploy.policy.for_core import policy_spec
from go2_deploy.policy.trace import TRACE_FILE, first_difference, read_trace
from go2_deploy.sim.scene import Scene

_NARROW_RAD = 0.08
_CLEARLY_BETTER = 0.85
_WANDER_M = 0.3
_WANDER_RAD = 0.5
_COMPARED = {
    "speed_share": ("speed", ".0%"),
    "yaw_rate_share": ("turn", ".0%"),
    "max_tilt_deg": ("tilt in degrees", ".0f"),
    "cost_of_transport": ("cost of transport", ".2f"),
    "max_saturated_share": ("time at a motor's limit", ".0%"),
}


@dataclass(frozen=True)
class Verdict:
    findings: list[Finding]
    tried: int
    remedies: list[tuple[Correction, Probe]]
    """The best correction of each mistake that makes it walk, best first."""
    by_motors: dict[str, dict[str, float]] = field(default_factory=dict)
    """The walk's figures, on each kind of motors."""

    @property
    def passed(self) -> bool:
        return all(finding.passed for finding in self.findings)


def _ranges(bundle: Learned) -> Finding:
    faults = []
    for joint in bundle.description.joints:
        allowed = bundle.robot.spec.range_rad[bundle.robot.joints.index(joint.name)]
        low = allowed.low
        high = allowed.high
        if not low <= joint.default_rad <= high:
            faults.append(f"the default of {joint.name}, {joint.default_rad:g}, is outside {low:g} to {high:g}")
        if not 0 < abs(joint.action_scale) <= 5:
            faults.append(f"the action scale of {joint.name} is {joint.action_scale:g}")
    return Finding(
        "ranges", not faults, "; ".join(faults[:3]) or "the default pose and the action scales suit the joints"
    )


def _timing(bundle: Learned) -> Finding:
    model = _core.Model(onnxruntime_library(), bundle.spec.model)
    description = bundle.description
    inputs = _core.Observer(bundle.spec).observe(_core.Status(), 0, [0] * len(description.joints), _core.Grid())
    times_s: list[float] = []
    while len(times_s) < 5 or (len(times_s) < 200 and sum(times_s) < 1):
        started_s = time.thread_time()
        model.run(inputs)
        times_s.append(time.thread_time() - started_s)
    taken_s = statistics.median(times_s)
    allowed_s = description.action_delay_s
    allowed = f"the {allowed_s * 1e3:g} ms action delay in a {description.period_s * 1e3:g} ms period"
    detail = f"{taken_s * 1e3:.2f} ms, of {allowed}"
    return Finding("inference", taken_s < allowed_s, detail)


def _trace(bundle: Learned) -> Finding:
    if not (bundle.folder / TRACE_FILE).exists():
        return Finding("trace", True, "the bundle has none")
    trace = read_trace(member(bundle.folder, TRACE_FILE))
    difference = first_difference(bundle, trace)
    return Finding("trace", difference is None, difference or f"all {len(trace.steps)} steps match")


def _how_it_stands(held: Stand) -> str:
    if held.fall:
        return f"it {held.fall}"
    steps = f"steps {held.footsteps} times" if held.footsteps else "keeps its feet still"
    return f"it {steps}, moves {held.drift_m:.2f} m and turns {abs(held.turn_rad):.2f} rad in {HOLD_S:g} s"


def _wanders(held: Stand) -> bool:
    return bool(held.fall) or held.drift_m > _WANDER_M


def _standing(held: Stand) -> Finding:
    turns = not _wanders(held) and abs(held.turn_rad) > _WANDER_RAD
    verdict = "it does not stay put" if _wanders(held) else "it turns on the spot" if turns else "it stands"
    return Finding("standing", not _wanders(held), f"{verdict}. Under a zero command {_how_it_stands(held)}", turns)


def _real_motors(ideal: Probe, measured: Probe, held: Stand) -> Finding:
    """Gives a warning at worst, since no change to the description would cure what it finds."""
    changes = [
        f"{what} {ideal.figures[name]:{form}} to {measured.figures[name]:{form}}"
        for name, (what, form) in _COMPARED.items()
        if name in ideal.figures and name in measured.figures
    ]
    # Heavy rotors raise any gait's cost, so there it is compared and not judged.
    measured = replace(measured, figures={k: v for k, v in measured.figures.items() if k != "cost_of_transport"})
    worrying = bool(measured.faults) or _wanders(held)
    sentences = [
        f"on measured motors {describe(measured)}",
        *([f"From ideal to measured: {', '.join(changes)}"] * bool(changes)),
        *([f"Under a zero command {_how_it_stands(held)}"] * (not measured.fall)),
        *(["Run its suites, such as `go2 suite main` or `g1`, before you trust it"] * worrying),
    ]
    return Finding("motors", True, ". ".join(sentences), warning=worrying)


def _of_a_walk(name: str, walk: Probe, detail: str) -> Finding:
    if not walk.is_only_slow:
        return Finding(name, not walk.faults, detail)
    moves = walk.figures.get("speed_share", 1) >= STALLED_SHARE
    return Finding(name, moves, detail, warning=moves, harmless=not moves)


def _own_robot(walk: Probe, scene: Scene, settings: Settings) -> Finding:
    """For a policy that walks on the built-in robot, and not on the user's. Our own tells whose fault that is."""
    theirs = str(settings.sim.robot or "the robot of --config")
    ours = "blind" if scene.robot.has_lidar else scene.robot.usual_policy  # one that needs no map
    if probe(load_bundle(resources.SHIPPED + ours), scene, settings).faults:
        cause = (
            f"The shipped policy {ours} fails there too, so look at the model and the settings, and not at the bundle"
        )
    else:
        cause = f"The shipped policy {ours} walks there, so this policy does not bear the difference"
    return _of_a_walk("robot", walk, f"on {theirs} {describe(walk)}. {cause}")


def _try(correction: Correction, bundle: Learned, scene: Scene, settings: Settings) -> Probe:
    spec = policy_spec(correction.description, bundle.spec.model)
    return probe(Learned(bundle.folder, correction.description, bundle.model, spec), scene, settings, thorough=False)


def _remedies(
    candidates: list[Correction], attempt: Callable[[Correction], Probe], track: Track
) -> list[tuple[Correction, Probe]]:
    walks = probe_each(attempt, candidates, track)
    best: dict[str, tuple[Correction, Probe]] = {}
    for correction, walk in sorted(zip(candidates, walks, strict=True), key=lambda pair: pair[1].cost):
        if not walk.faults:
            best.setdefault(correction.mistake, (correction, walk))
    return list(best.values())


def _better_hips(
    bundle: Learned, walk: Probe, attempt: Callable[[Correction], Probe]
) -> tuple[Correction, Probe] | None:
    """Most policies survive the wrong hip sign, and some walk narrow by nature. So try the other sign, and compare."""
    if walk.faults or (inward_rad := walk.figures["hips_inward_rad"]) <= _NARROW_RAD:
        return None
    flipped = other_hip_sign(bundle.description)
    other = attempt(flipped)
    wider = not other.faults and other.figures["hips_inward_rad"] < inward_rad - _NARROW_RAD
    return (flipped, other) if wider and other.cost < _CLEARLY_BETTER * walk.cost else None


def _of_an_mpc(bundle: Bundle, scene: Scene, settings: Settings) -> Verdict:
    """It models the real motors, and has no trainer that its description could disagree with."""
    walk = probe(bundle, scene, settings)
    findings = [_of_a_walk("trial", walk, describe(walk)), _standing(stand(bundle, scene, settings))]
    return Verdict(findings, 0, [], {settings.sim.motors: walk.figures})


def _as_it_was_trained(bundle: Bundle, settings: Settings, track: Track) -> Verdict:
    """A bundle that has loaded has passed the check of its shapes."""
    scene, ideal = as_trained(settings)
    require_pair(bundle.name, bundle.robot, scene.robot)
    warn_of_friction(scene, settings)
    if isinstance(bundle, Mpc):
        return _of_an_mpc(bundle, scene, ideal.changed({"sim": {"motors": settings.sim.motors}}))
    assert isinstance(bundle, Learned)
    tensors = ", ".join(f"{each.name} {each.shape}" for each in [*bundle.spec.model.inputs, *bundle.spec.model.outputs])
    findings = [Finding("shapes", True, tensors), _ranges(bundle), _timing(bundle), _trace(bundle)]
    walk = probe(bundle, scene, ideal)
    (stock_scene, stock) = as_trained(load_settings().for_robot(bundle.robot))
    if walk.faults and ideal != stock:
        on_stock = probe(bundle, stock_scene, stock)
        if not on_stock.faults:
            sound = Finding("trial", True, f"on the built-in {bundle.robot.title} {describe(on_stock)}")
            return Verdict([*findings, sound, _own_robot(walk, scene, ideal)], 0, [])
        walk = on_stock
        scene = stock_scene
        ideal = stock
    attempt = partial(_try, bundle=bundle, scene=scene, settings=ideal)
    remedy = _better_hips(bundle, walk, attempt)
    if remedy:
        inward_rad = walk.figures["hips_inward_rad"]
        detail = f"it walks with its legs turned {inward_rad:.2f} rad inward, and better with the other hip sign"
        return Verdict([*findings, Finding("trial", False, detail)], 1, [remedy])
    trial = _of_a_walk("trial", walk, describe(walk))
    candidates = corrections(bundle.description) if walk.faults else []
    remedies = _remedies(candidates, attempt, track)
    findings.append(trial)
    if trial.bars_the_robot:
        return Verdict(findings, len(candidates), remedies)
    findings.append(_standing(stand(bundle, scene, ideal)))
    measured = ideal.changed({"sim": {"motors": "measured"}})
    on_measured = probe(bundle, scene, measured)
    findings.append(_real_motors(walk, on_measured, stand(bundle, scene, measured)))
    return Verdict(findings, len(candidates), remedies, {"ideal": walk.figures, "measured": on_measured.figures})


def check(bundle: Bundle, settings: Settings, track: Track = lambda walks, _: walks) -> Verdict:
    """First whether the description is right, and then, for a Go2, whether a real one would bear the policy."""
    require_fed(bundle)
    settings = settings.for_robot(bundle.robot)
    settings.require_fit(bundle.robot)
    # Another policy drives a robot that is declared damaged, so this one's description is tried on a sound robot.
    sound = settings if bundle.spec.knows_damage() else settings.changed({"controller": {"damage": None}})
    verdict = _as_it_was_trained(bundle, sound, track)
    if not bundle.robot.runs_on_hardware or any(each.bars_the_robot for each in verdict.findings):
        return verdict
    return replace(verdict, findings=[*verdict.findings, *first_walk(bundle, settings, track)])


def require_changeable(bundle: Bundle) -> None:
    if bundle.folder.resolve().is_relative_to(resources.CONFIG_DIR.resolve()):
        raise InputError(f"{bundle.folder}: a shipped policy is never changed. Copy it first.")


def apply(bundle: Bundle, description: AnyDescription) -> Path:
    """Rewrites the bundle's description, and returns where the old one is kept."""
    require_changeable(bundle)
    path = bundle.folder / DESCRIPTION_FILE
    try:
        kept = keep_description(bundle.folder)
        with writing.replacing(path) as unfinished:
            unfinished.write_text(description_text(description), encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return kept
