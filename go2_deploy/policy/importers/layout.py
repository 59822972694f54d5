"""`--terms` and `--history`: an observation's layout, as the user states it."""

from go2_deploy.errors import InputError, choices_hint
from go2_deploy.policy.description import MAX_HISTORY
from go2_deploy.policy.importers.draft import Section, numbers

_TROT = [0.0, 0.5, 0.5, 0.0]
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
    "leg_clocks": {"term": "leg_phase", "period_s": None, "phases": _TROT},
    "leg_phases": {"term": "leg_phase", "period_s": None, "phases": _TROT, "wave": "sawtooth"},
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
}


def _term(text: str, described: list[Section]) -> Section:
    name, _, rest = text.strip().partition(":")
    if name.lower() not in _SPELLINGS:
        raise InputError(f"--terms: '{name}' is not known. {choices_hint(name, TERMS)}")
    plain = _SPELLINGS[name.lower()]
    # What the source says of a term holds, unless the flag says otherwise.
    term = plain | next((each for each in described if each["term"] == plain["term"]), {})
    values = numbers(rest.replace(":", ","), f"--terms, {name}") if rest else None
    if term["term"] == "constant":
        if not values:
            raise InputError("--terms: a constant needs its values, as in constant:0:1")
        return term | {"values": values}
    if term["term"] == "map" and (values or "layout" not in term):
        raise InputError("--terms: map takes no scale, and needs a source or a preset that has a height scan")
    return term | ({"scale": values} if values else {})


def with_terms(described: Section, text: str) -> Section:
    """The input with these terms. New ones get the history that the others have."""
    depth = {key: term[key] for term in described["terms"][:1] for key in ("history", "ages") if key in term}
    return described | {"terms": [depth | _term(part, described["terms"]) for part in text.split(",")]}


def with_history(described: Section, text: str) -> Section:
    depth, *words = (part.strip().lower().replace("-", "_") for part in text.split(","))
    if not (depth.isdecimal() and len(depth) < 9 and 1 <= int(depth) <= MAX_HISTORY):
        raise InputError(f"--history {text}: it begins with the number of frames, from 1 to {MAX_HISTORY}")
    chosen: Section = {}
    for word in words:
        if word not in _HISTORY_WORDS:
            raise InputError(f"--history: '{word}' is not known. {choices_hint(word, _HISTORY_WORDS)}")
        if chosen.setdefault(_HISTORY_WORDS[word], word) != word:
            raise InputError(f"--history {text}: '{word}' contradicts '{chosen[_HISTORY_WORDS[word]]}'")
    terms = [term | {"history": int(depth), "ages": None} for term in described["terms"]]
    return {"history_grouping": "frame"} | described | chosen | {"terms": terms}
