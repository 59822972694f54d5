"""Stored files are brought up to date, and what they leave out never changes its meaning."""

import json
import shutil

import pydantic
import pytest
from support import ROOT

from go2_deploy.base import formats, schemas
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError
from go2_deploy.evaluation.suites.definition import Suite
from go2_deploy.policy import description
from go2_deploy.policy.trace import Trace, read_trace
from go2_deploy.sim.terrain import Terrain
from go2_deploy.train.recipe import Recipe

RELEASED = ROOT / "test/released"
CHAIN = formats.Format("test", [lambda old: {"b": old["a"]}, lambda old: {"c": old["b"] * 2}])


@pytest.mark.parametrize("document", [{"a": 1}, {"format": 1, "a": 1}, {"format": "2", "b": 1}, {"format": 3, "c": 2}])
def test_each_older_version_is_upgraded(document):
    assert CHAIN.upgraded(document, "f") == {"format": 3, "c": 2}


@pytest.mark.parametrize(("version", "cause"), [(4, "needs a newer"), (0, "1 to 3"), (1.5, "1 to 3"), (True, "1 to 3")])
def test_any_other_version_is_refused(version, cause):
    with pytest.raises(InputError, match=cause):
        CHAIN.upgraded({"format": version}, "f")


def test_a_schema_reads_its_older_files(tmp_path):
    class Third(schemas.Schema):
        stored_as = CHAIN
        format: int
        c: int

    (tmp_path / "old.yaml").write_text("a: 4")
    assert schemas.load(Third, tmp_path / "old.yaml").c == 8


@pytest.mark.parametrize("schema", [Settings, Terrain, Suite, Recipe, description.Description, Trace])
def test_a_schema_has_its_chains_version(schema):
    chain = formats.SETTINGS if schema is Settings else schema.stored_as
    assert schema.model_fields["format"].annotation.__args__ == (chain.version,)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("scene.yaml", ["trial", "--scene=scene.yaml"]),
        ("suite.yaml", ["suite", "suite.yaml"]),
        ("recipe.yaml", ["train", "recipe.yaml"]),
        ("bundle/deploy.yaml", ["trial", "--policy=bundle"]),
        ("results.json", ["policy", "card", "blind", "results.json"]),
    ],
)
def test_a_newer_file_asks_for_a_newer_program(go2, tmp_path, name, command):
    shutil.copytree(RELEASED / "bundle", tmp_path / "bundle")
    (tmp_path / name).write_text('{"format": 99, "unheard_of": 1}')
    go2(*command).refused(name, "format 99 needs a newer go2_deploy")


def test_a_newer_trace_asks_for_a_newer_program(tmp_path):
    (tmp_path / "trace.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="needs a newer"):
        read_trace(tmp_path / "trace.json")


FROZEN = {
    "Joint": {"torque_limit_nm": None, "action_offset_rad": None, "action_clip": None, "target_clip_rad": None}
    | {"target_smoothing": 0},
    "Commands": {"swing_height_m": (0, 0), "default_swing_height_m": 0, "uneven_speed": None},
    "Channel": {"scale": 1, "offset": 0, "clip": None},
    "MapLayout": {"centre_m": (0, 0), "fastest": "x", "channels_last": False},
    "Term": {"scale": [1], "clip_first": False, "history": 1, "point_m": (0, 0, 0), "still_below": 0}
    | {"quickening_s_per_m": 0, "offset": [0], "values": None, "phases": None, "wave": "sine", "still_value": 0}
    | {"legs": ("FR", "FL", "RR", "RL"), "restarts": False, "axes": ("vx", "vy", "wz"), "joint_count": 12}
    | dict.fromkeys(["clip", "ages", "period_s", "wake_speed", "trim", "layout", "name", "external_size"]),
    "Input": {"history_grouping": "term", "history_order": "oldest_first", "history_start": "first_frame"},
    "Description": {"about": "", "memory": [], "ignored_outputs": [], "fallback": None}
    | {"robot": "go2", "held_joints": [], "abilities": description.Abilities()}
    | {"postures": None, "shares_load": False},
    "Abilities": {"step_m": 0.25, "drop_m": 0.28, "gap_m": 0.1},
    "HeldJoint": {"kp": None, "kd": None},
}


def test_a_bundles_defaults_are_frozen():
    """Changing one would change users' policies, and not their hashes. A new key's must be what they did without it."""
    schemas = [each for each in vars(description).values() if isinstance(each, type(pydantic.BaseModel))]
    defaults = {
        schema.__name__: {name: field.default for name, field in schema.model_fields.items() if not field.is_required()}
        for schema in schemas
    }
    assert {name: values for name, values in defaults.items() if values} == FROZEN
