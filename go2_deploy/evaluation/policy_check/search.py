"""`go2 policy import --search`: finds what a source leaves open, by walking each usual choice."""

import itertools
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.policy_check import usual
from go2_deploy.evaluation.policy_check.probe import Probe, Track, as_trained, describe, probe, probe_each
from go2_deploy.policy.bundle import Learned
from go2_deploy.policy.description import usual_size
from go2_deploy.policy.importers import layout
from go2_deploy.policy.importers.draft import Flags, joint_order
from go2_deploy.policy.importers.importing import Source
from go2_deploy.robots.catalogue import GO2

_FRAMES = (
    "ang_vel gravity command joint_pos joint_vel last_action",
    "command ang_vel gravity joint_pos joint_vel last_action",
    "ang_vel gravity joint_pos joint_vel last_action command",
    "ang_vel gravity joint_pos joint_vel command last_action",
    "gravity ang_vel command joint_pos joint_vel last_action",
    "command gravity ang_vel joint_pos joint_vel last_action",
    "ang_vel command gravity joint_pos joint_vel last_action",
    "gravity command joint_pos joint_vel last_action",
    "command joint_pos joint_vel last_action ang_vel gravity",
    "ang_vel roll_pitch command joint_pos joint_vel last_action",
)
_DEEPEST = 50
_HISTORIES = ("frame,oldest_first", "frame,newest_first", "term,oldest_first")
_CLOCK_PERIODS_S = (0.5, 0.6, 0.4, 0.8)
_CLEARLY_BETTER = 0.7
_STARTS = 3
_MOST_SHOWN = 8


@dataclass(frozen=True)
class Guess:
    """Empty fields are the source's own."""

    frame: tuple[str, ...] = ()
    history: str = ""
    scales: str = ""
    order: str = ""
    pose: str = ""
    gains: tuple[float, ...] = ()
    action_scales: tuple[float, ...] = ()
    clock_s: float = 0

    def flags(self, given: Flags) -> dict[str, Any]:
        """Those that it adds to the `given` ones."""
        scales = usual.SCALE_SETS.get(self.scales)
        order = self.order or given.joint_order

        def scaled(name: str) -> str:
            values = () if scales is None else scales.get(layout.TERMS[name]["term"], [1])
            return ":".join([name, *(f"{value:g}" for value in values)])

        def each(value: Callable[[str], float]) -> str:
            return ",".join(f"{value(name):g}" for name in joint_order(order or "", GO2))

        chosen = {
            "terms": ",".join(map(scaled, self.frame)),
            "history": self.history,
            "joint_order": self.order,
            "gait_period": self.clock_s,
            "default_pose": self.pose and each(usual.pose(self.pose).__getitem__),
            **dict(zip(("kp", "kd"), map("{:g}".format, self.gains), strict=False)),
            "action_scale": self.action_scales and each(lambda name: self.action_scales["hip" not in name]),
        }
        return {name: value for name, value in chosen.items() if value}


def _frames() -> Iterator[tuple[str, ...]]:
    for plain in (tuple(text.split()) for text in _FRAMES):
        after_command = plain.index("command") + 1
        for frame in (plain, ("lin_vel", *plain)):
            yield frame
            yield from ((*frame, extra) for extra in ("contacts", "clock", "leg_clocks"))
        yield (*plain[:after_command], "clock", *plain[after_command:])


def _size(frame: Iterable[str]) -> int:
    return sum(usual_size(layout.TERMS[name]["term"], GO2) for name in frame)


def _layouts(source: Source, flags: Flags) -> list[dict[str, Any]]:
    """The usual frames and histories that have the model's size. A `--history` that was given stays."""
    frames = list(dict.fromkeys(_frames()))
    sizes = dict.fromkeys(_size(frame) * depth for depth in range(1, _DEEPEST + 1) for frame in frames)
    size = source.input_size(flags, sizes) or 0
    layouts = []
    for frame in frames:
        depth, rest = divmod(size, _size(frame))
        if 1 <= depth <= _DEEPEST and not rest:
            histories = [f"{depth},{words}" for words in _HISTORIES] if depth > 1 and not flags.history else [""]
            clocked = {"clock", "leg_clocks"} & set(frame) and not flags.gait_period
            clock = {"clock_s": _CLOCK_PERIODS_S[0]} if clocked else {}
            layouts += [{"frame": frame, "history": history} | clock for history in histories]
    if not layouts:
        takes = f"its {size} inputs" if size else "its input"
        raise InputError(
            f"{source.model.path}: no usual layout fits {takes}. State the layout with --terms and --history."
        )
    return layouts


def _lesser_choices(guess: Guess, flags: Flags, left_open: frozenset[str]) -> Iterator[list[Guess]]:
    """For each choice that a policy partly forgives, the guesses that differ in it alone."""
    gains = "gains" in left_open
    choices: dict[str, Iterable[Any]] = {
        "clock_s": _CLOCK_PERIODS_S if guess.clock_s else (),
        "pose": usual.POSES if gains and not flags.default_pose else (),
        "action_scales": usual.ACTION_SCALES if gains and not flags.action_scale else (),
        "gains": usual.GAINS if gains and not (flags.kp or flags.kd) else (),
        "scales": usual.SCALE_SETS if guess.scales else (),
    }
    return ([replace(guess, **{name: value}) for value in values] for name, values in choices.items())


def _spelled(flags: dict[str, Any]) -> str:
    return " ".join(f"--{name.replace('_', '-')}={shlex.quote(str(value))}" for name, value in flags.items())


class _Search:
    def __init__(self, source: Source, flags: Flags, track: Track) -> None:
        self._source = source
        self._flags = flags
        self._track = track
        self._scene, self._settings = as_trained(load_settings())
        self.walks: dict[Guess, Probe] = {}

    def flags_of(self, guess: Guess) -> Flags:
        return replace(self._flags, **guess.flags(self._flags))

    def _walk(self, guess: Guess) -> Probe:
        return probe(self._source.assemble(self.flags_of(guess))[0], self._scene, self._settings, thorough=False)

    def best_of(self, guesses: list[Guess]) -> list[Guess]:
        new = [guess for guess in dict.fromkeys(guesses) if guess not in self.walks]
        self.walks |= zip(new, probe_each(self._walk, new, self._track), strict=True)
        return sorted(guesses, key=lambda guess: self.walks[guess].rank)

    def refined(self, guess: Guess, left_open: frozenset[str]) -> Guess:
        """A usual value gives way only to one that is clearly better."""
        while others := [other for each in _lesser_choices(guess, self._flags, left_open) for other in each]:
            now = self.walks[guess]
            best = self.best_of(others)[0]
            then = self.walks[best]
            if not (
                then.rank[0] < now.rank[0] or (then.rank[0] == now.rank[0] and then.cost < _CLEARLY_BETTER * now.cost)
            ):
                break
            guess = best
        return guess


def import_by_search(source: Source, flags: Flags, track: Track = lambda walks, _: walks) -> tuple[Learned, list[str]]:
    """Writes the choice that walks best. Raises `InputError`, and writes nothing, if none does."""
    base = {} if source.described or flags.preset else {"preset": "legged_gym"}
    flags = replace(flags, **base)  # type: ignore[arg-type]
    draft = source.draft(flags)
    if draft.robot is not GO2 or flags.robot not in (None, GO2.name):
        raise InputError("--search knows only the usual layouts of Go2 policies. State this one's with --terms.")
    left_open = draft.left_open
    layouts = _layouts(source, flags) if "terms" in left_open and not flags.terms else [{}]
    scale_sets = usual.SCALE_SETS if "scales" in left_open and not flags.terms else [""]
    orders = usual.ORDERS if "joint_order" in left_open and not flags.joint_order else [""]
    guesses = [
        Guess(**each, scales=scales, order=usual.order_flag(order))
        for each, scales, order in itertools.product(layouts, scale_sets, orders)
    ]
    if guesses == [Guess()] and "gains" not in left_open:
        imported, notes = source.write(flags)
        return imported, [*notes, "--search had nothing to find: the source and the flags settle everything."]
    search = _Search(source, flags, track)
    source.assemble(search.flags_of(guesses[0]))  # so that a refusal, or a conversion, comes once
    ranked = search.best_of(guesses)
    best = search.refined(ranked[0], left_open)
    for start in ranked[1:_STARTS] if search.walks[best].faults else ():
        best = search.best_of([best, search.refined(start, left_open)])[0]
    walk = search.walks[best]
    found = _spelled(base | best.flags(flags))
    if walk.faults:
        raise InputError(
            f"{source.model.path}: none of {len(search.walks)} usual choices walks, so nothing was written. "
            "With the best, "
            f"{found}, {describe(walk)}. Take the layout from your training code, and state it with --terms."
        )
    imported, notes = source.write(search.flags_of(best), "Its layout was found by trial, and is not confirmed.")
    others = [guess for guess in search.best_of(list(search.walks)) if guess != best and not search.walks[guess].faults]

    def difference(other: Guess) -> str:
        ours = best.flags(flags)
        theirs = other.flags(flags)
        changed = _spelled({name: value for name, value in theirs.items() if ours.get(name) != value})
        dropped = ", ".join(f"--{name.replace('_', '-')}" for name in ours if name not in theirs)
        return f"  {changed}{f' without {dropped}' if dropped else ''}: {describe(search.walks[other])}"

    return imported, [
        *notes,
        f"FOUND BY TRIAL, among {len(search.walks)} choices, and not read from the source: {found}",
        f"With that {describe(walk)}. Confirm it against your training code.",
        f"{len(others)} others walked too" + (", the best first:" if others else "."),
        *map(difference, others[:_MOST_SHOWN]),
    ]
