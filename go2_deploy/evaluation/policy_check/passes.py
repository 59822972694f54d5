"""Remembers the checks that were passed, by the hashes of all that decided them."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

from go2_deploy.base import effects, resources, writing
from go2_deploy.base.provenance import commit, versions
from go2_deploy.base.settings import Settings
from go2_deploy.base.settings.section import Place
from go2_deploy.errors import warn
from go2_deploy.evaluation.policy_check.finding import Finding
from go2_deploy.policy.bundle import Bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.policy.trace import TRACE_FILE
from go2_deploy.sim.scene import load_scene


def path_of(bundle: Bundle, settings: Settings) -> Path:
    """Settings that no trial uses, such as the flight recorder's, do not count."""
    by_key = effects.by_key(settings.model_dump(mode="json"))
    trace = bundle.folder / TRACE_FILE
    deciding = {
        "policies": [each.sha256 for each in lineup_for(bundle, settings).members()],
        "trace": hashlib.sha256(trace.read_bytes()).hexdigest() if trace.is_file() else None,
        "settings": {key: by_key[key] for key in by_key if effects.takes_effect(key, Place.hardware_trial)},
        "model": load_scene(resources.SHIPPED + "flat", settings.sim).sha256(),
        "versions": versions(),
        "commit": commit(),
    }
    name = hashlib.sha256(json.dumps(deciding, sort_keys=True).encode()).hexdigest()
    return resources.cache_folder() / "passes" / f"{name}.json"


def recall(path: Path) -> list[Finding] | None:
    """The findings of the pass, so that its warnings can be given again."""
    try:
        findings = [Finding(**each) for each in json.loads(path.read_bytes())]
    except (OSError, ValueError, TypeError):
        return None
    return findings if findings and not any(each.bars_the_robot for each in findings) else None


def note(path: Path, findings: list[Finding]) -> None:
    """A failure takes back an earlier pass."""
    try:
        if any(each.bars_the_robot for each in findings):
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with writing.replacing(path) as partial:
            partial.write_text(json.dumps([asdict(each) for each in findings]))
    except OSError as error:
        warn(f"{path.parent}: the check's result cannot be remembered: {error.strerror}.")
