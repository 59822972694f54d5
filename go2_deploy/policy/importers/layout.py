"""`--terms` and `--history`: an observation's layout, as the user states it.

`--terms` lists names of `TERMS`, each with one scale or one for each value, as in `command:2:2:0.25`. A `constant` is
followed by its values, and a clock needs `--gait-period`. `leg_clocks` are a trot's sines, and `leg_phases` its
sawteeth. Cosines with other phases, as shares of the period, are written `leg_clocks:cos@0:0.5`.

`--history` gives the number of frames. It may add `frame` or `term` for what comes together, `oldest_first` or
`newest_first`, and `first_frame` or `zeros` for how the history starts. The first of each pair is the default.

A model with two inputs gets the newest frame in one and the history in the other, and `before_newest` says that this
history ends a step earlier. Otherwise give each input its own part, as in
`--terms gravity,joint_pos/command --history 5/1`.
"""

from go2_deploy.errors import InputError, choices_hint
from go2_deploy.policy.description import MAX_HISTORY, Input
from go2_deploy.policy.importers.draft import Section, numbers
from go2_deploy.robots.catalogue import Robot

_TROT = [0.0, 0.5, 0.5, 0.0]
_MOST_PHASES = 4
BEFORE_NEWEST = "before_newest"
TERMS: dict[str, Section] = {
    "lin_vel": {"term": "base_lin_vel"},
    "ang_vel": {"term": "base_ang_vel"},
    "gravity": {"term": "projected_gravity"},
    "roll_pitch": {"term": "roll_pitch"},
    "command": {"term": "velocity_command"},
    "joint_pos": {"term": "joint_pos"},
    "joint_vel": {"term": "joint_vel"},
    "last_action": {"term": "last_action"},
    "contacts": {"term": "foot_contact"},
    "clock": {"term": "gait_phase", "period_s": None},
    "leg_clocks": {"term": "leg_phase", "period_s": None},
    "leg_phases": {"term": "leg_phase", "period_s": None, "wave": "sawtooth"},
    "constant": {"term": "constant"},
    "map": {"term": "map"},
}
_SPELLINGS = {term["term"]: term for term in reversed(TERMS.values())} | TERMS
_HISTORY_WORDS = {
    "frame": "history_grouping",
    "term": "history_grouping",
    "oldest_first": "history_order",
    "newest_first": "history_order",
    "first_frame": "history_start",
    "zeros": "history_start",
    "with_newest": "end",
    BEFORE_NEWEST: "end",
}


def _values(text: str, what: str) -> list[float]:
    return numbers(text.replace(":", ","), f"--terms, {what}") if text else []


def _leg_clock(plain: Section, phases: list[float], is_cosine: bool, described: list[Section]) -> Section:
    """Another of the source's clocks lends only its period."""
    if len(phases) > _MOST_PHASES:
        raise InputError(f"--terms: a clock has up to {_MOST_PHASES} phases. List it again for more.")
    clock = plain | {"phases": [round((phase + 0.25 * is_cosine) % 1, 9) for phase in phases]}
    clocks = [each for each in described if each["term"] == clock["term"]]
    same = (each for each in clocks if each["phases"] == clock["phases"] and each.get("wave") == clock.get("wave"))
    period_s = clocks[0]["period_s"] if clocks else None
    return clock | {"period_s": period_s} | next(same, {})


def _term(text: str, described: list[Section], robot: Robot) -> Section:
    scaled, has_phases, phases = text.strip().lower().partition("@")
    name, *words = (word.strip() for word in scaled.split(":"))
    if name not in _SPELLINGS:
        raise InputError(f"--terms: '{name}' is not known. {choices_hint(name, TERMS)}")
    plain = _SPELLINGS[name]
    wave = words.pop(0) if words and words[0] in ("sin", "cos") else None
    if (wave and (plain["term"] != "leg_phase" or "wave" in plain)) or (has_phases and plain["term"] != "leg_phase"):
        raise InputError(
            f"--terms {text.strip()}: only leg_clocks takes sin or cos, and only it and leg_phases take phases. "
            "One clock with its cosine first is leg_clocks@0.25:0."
        )
    if plain["term"] == "leg_phase":
        usual = _TROT[: len(robot.legs)]
        term = _leg_clock(plain, _values(phases, name) if has_phases else usual, wave == "cos", described)
    else:
        # What the source says of a term holds, unless the flag says otherwise.
        term = plain | next((each for each in described if each["term"] == plain["term"]), {})
    values = _values(":".join(words), name)
    if term["term"] == "constant":
        if not values:
            raise InputError("--terms: a constant needs its values, as in constant:0:1")
        return term | {"values": values}
    if term["term"] == "map" and (values or "layout" not in term):
        raise InputError("--terms: map takes no scale, and needs a source or a preset that has a height scan")
    return term | ({"scale": values} if values else {})


def _with_terms(described: Section, text: str, robot: Robot) -> Section:
    """The input with these terms. New ones get the history that the others have."""
    depth = {key: term[key] for term in described["terms"][:1] for key in ("history", "ages") if key in term}
    return described | {"terms": [depth | _term(part, described["terms"], robot) for part in text.split(",")]}


def _history_words(text: str) -> list[str]:
    return [part.strip().lower().replace("-", "_") for part in text.split(",")]


def _with_history(described: Section, text: str) -> Section:
    depth, *words = _history_words(text)
    if not (depth.isdecimal() and len(depth) < 9 and 1 <= int(depth) <= MAX_HISTORY):
        raise InputError(f"--history {text}: it begins with the number of frames, from 1 to {MAX_HISTORY}")
    chosen: Section = {}
    for word in words:
        if word not in _HISTORY_WORDS:
            raise InputError(f"--history: '{word}' is not known. {choices_hint(word, _HISTORY_WORDS)}")
        if chosen.setdefault(_HISTORY_WORDS[word], word) != word:
            raise InputError(f"--history {text}: '{word}' contradicts '{chosen[_HISTORY_WORDS[word]]}'")
    frames: Section = {"history": int(depth), "ages": None}
    is_before_newest = chosen.pop("end", None) == BEFORE_NEWEST
    stated = {"history_grouping": "frame"} | described | chosen
    if is_before_newest:
        ages = sorted(range(1, int(depth) + 1), reverse=stated.get("history_order") != "newest_first")
        frames = {"history": 1, "ages": ages}
    return stated | {"terms": [term | frames for term in described["terms"]]}


def as_stated(inputs: list[Section], terms: str | None, history: str | None, robot: Robot) -> list[Section]:
    """A `/` in either flag begins the model's next input. What a flag says only once holds for all of them."""
    lists = terms.split("/") if terms else []
    histories = history.split("/") if history else []
    if len(lists) > 1 and len(histories) > 1 and len(lists) != len(histories):
        raise InputError(f"--terms describes {len(lists)} inputs, and --history {len(histories)}")
    if lists:
        inputs = [_with_terms(inputs[0], each, robot) for each in lists]
    if histories:
        count = max(len(inputs), len(histories))
        pairs = zip(inputs * (count // len(inputs)), histories * (count // len(histories)), strict=True)
        inputs = [_with_history(each, text) for each, text in pairs]
    return inputs


def ends_before_newest(history: str | None) -> bool:
    return BEFORE_NEWEST in _history_words(history or "")


def newest_frame(observed: Input) -> Input:
    terms = [term.model_copy(update={"history": 1, "ages": None}) for term in observed.terms]
    return Input(name="", terms=terms)
