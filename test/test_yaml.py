"""YAML means what the person who typed it meant."""

import pytest
import yaml

from go2_deploy.base import reading, schemas
from go2_deploy.base.settings import load_settings
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.evaluation.suites.plan import Request, load_plan
from go2_deploy.policy.importers.tagged_yaml import read_tagged
from go2_deploy.robots.go2.joints import JOINTS


def settings_of(tmp_path, text):
    (tmp_path / "c.yaml").write_text(text)
    return load_settings(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    ("text", "value"), [("012", 12), ("09", 9), ("+007", 7), ("1_0", 10), ("2e1", 20), ("01.50", 1.5), ("0x10", 16)]
)
def test_a_number_is_decimal(tmp_path, text, value):
    payload_kg = settings_of(tmp_path, f"sim: {{payload_kg: {text}}}").sim.payload_kg
    assert (payload_kg, type(payload_kg)) == (value, float)


@pytest.mark.parametrize("text", ["controller: {connect_timeout_s: 1:30}", "lidar: {latency_s: [0, true]}"])
def test_what_is_no_number_is_not_made_one(tmp_path, text):
    with pytest.raises(InputError, match="number"):
        settings_of(tmp_path, text)


@pytest.mark.parametrize("name", ["0042", "2.50", "no", "On", "True", "true", "1:30", "2025-03-01", "1e3", "1_0", "12"])
def test_a_name_stays_as_typed(tmp_path, name):
    settings = settings_of(tmp_path, f"controller:\n  fallback: {name}\nsim:\n  robot: {name}")
    assert settings.controller.fallback == settings.sim.robot.name == name
    (tmp_path / "s.yaml").write_text(f"""
cases:
  - for_each: {{n: [{name}]}}
    scenes: [{{name: {name}, segments: [{{type: flat, length_m: 1}}]}}]
    faults: [{{name: $n}}]
""")
    assert load_plan(Request(str(tmp_path / "s.yaml"))).conditions[0].name == f"{name}, +0.5 m/s, {name}"


@pytest.mark.parametrize(("word", "value"), [("yes", True), ("Off", False), ("TRUE", True), ("false", False)])
def test_a_switch_takes_the_usual_words(tmp_path, word, value):
    assert settings_of(tmp_path, f"controller: {{require_remote: {word}}}").controller.require_remote is value
    assert read_tagged(tmp_path / "c.yaml")["controller"]["require_remote"] is value


def test_a_tab_is_a_space_except_as_an_indent(tmp_path):
    sim = settings_of(tmp_path, "sim:\t\n\t\n\t# heavy\n  payload_kg:\t4\t# kg\n  start: {x_m: 1,\ty_m: 2}\t\n").sim
    assert (sim.payload_kg, sim.start.y_m) == (4, 2)
    assert reading.parse_yaml("a: 'x\ty'\nb: |\n  x\ty", tmp_path) == {"a": "x\ty", "b": "x\ty"}
    with pytest.raises(InputError, match=r"line 2.*spaces, not tabs"):
        settings_of(tmp_path, "sim:\n\tpayload_kg: 4")


def test_a_space_pasted_from_a_web_page_is_named(tmp_path):
    with pytest.raises(InputError, match="Line 2 has a no-break space"):
        settings_of(tmp_path, "sim:\n  payload_kg:\u00a04\n  sensor_noise: 0")


def test_what_was_read_can_be_written(tmp_path):
    assert yaml.safe_load(yaml.safe_dump(reading.parse_yaml("{a: 010, b: 1.50}", tmp_path))) == {"a": 10, "b": 1.5}


@pytest.mark.parametrize("joint", JOINTS)
def test_a_hint_sees_past_the_letter_case(joint):
    assert choices_hint(joint.lower(), JOINTS).startswith(f"Did you mean '{joint}'")


@pytest.mark.parametrize("text", ["[1,024]", "[64, 2,048, 64]", "{robots: 4,000}", "[-0,05, 1]"])
def test_a_comma_inside_a_number_does_not_make_two(tmp_path, text):
    with pytest.raises(InputError, match=r"line 2: .*the comma makes two values"):
        reading.parse_yaml(f"a: 1\nb: {text}", tmp_path)


def test_a_list_without_spaces_stays_a_list(tmp_path):
    text = "a: [512,256,0,0.05,1,0]\nb: [001,002]\nc: 1,024 stairs\nd: ['1,024'] # [1,024]"
    expected = {"a": [512, 256, 0, 0.05, 1, 0], "b": [1, 2], "c": "1,024 stairs", "d": ["1,024"]}
    assert reading.parse_yaml(text, tmp_path) == expected


def test_a_point_between_thousands_does_not_make_a_small_number():
    class Counts(schemas.Schema):
        robots: int

    with pytest.raises(InputError, match=r"write 4\.000 without its point"):
        schemas.validate(Counts, reading.parse_yaml("robots: 4.000", "r"), "r")
