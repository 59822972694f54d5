import json
import shlex
import shutil
import signal
import sys
import time
from contextlib import nullcontext
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from support import DOMAIN, PATIENT, ROOT, awaited, eventually, needs_ros, walking

from go2_deploy.base import resources
from go2_deploy.base.client import Controller
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.suites import live_job
from go2_deploy.evaluation.suites.job import jobs
from go2_deploy.evaluation.suites.plan import Request, load_plan
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for

SHORT = ROOT / "test/short_suite.yaml"
STEP = '<b>step</b> & "$HOME", +0.5 m/s'


def saved_runs(folder):
    journal = folder / "unfinished.jsonl"
    return journal.read_text().count("\n") - 1 if journal.exists() else 0


def workers_of(process):
    return [child for child, words in process.descendants() if "spawn_main" in " ".join(words)]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """Eight runs of the short suite, on one worker."""
    from go2_deploy.evaluation.suites.runner import run_suite

    _, folder = run_suite(load_plan(Request(str(SHORT), runs=4)), tmp_path_factory.mktemp("reference"))
    return json.loads((folder / "results.json").read_text()) | {"folder": folder}


def test_shipped_suites_load_at_their_sizes():
    sizes = {name: load_plan(Request(name)).size for name in resources.shipped("suites")}
    assert len(sizes) == 25
    assert [sizes[name] for name in ("main", "route", "stop-and-go", "pushes")] == [65, 20, 20, 120]


def test_results_hold_what_it_takes_to_repeat_a_run(reference, go2):
    assert (
        reference["passed"] and reference["format"] == 1 and "commit" in reference and reference["versions"]["mujoco"]
    )
    assert len(reference["policies"][0]["sha256"]) == 64 and "blind" in reference["policies"][0]["fallbacks"]
    assert reference["conditions"][1]["settings"]["sim"]["payload_kg"] == 0.3
    assert len({run["mean_speed"] for run in reference["runs"]}) == 8
    assert reference["runs"][-1]["vx"] == pytest.approx(-0.3, abs=0.08)
    third = reference["runs"][2]
    assert go2(*shlex.split(third["repeat"])[1:], "--json").json["runs"] == [third]


def test_a_card_gives_the_cost_and_only_this_bundles_results(reference, go2, tmp_path):
    changed = json.loads((reference["folder"] / "results.json").read_text())
    changed["summary"]["by_condition"][0]["passed"] = 3
    (tmp_path / "one failed.json").write_text(json.dumps(changed))
    card = go2("policy", "card", "student", str(reference["folder"]), "one failed.json").out
    assert "| climb | ppo | 14.0 M | 62 |" in card and card.count("| all | 8/8 |") == 2
    assert card.count(r"\<b\>step\</b\> \&") == 1 and "<b>" not in card and "| 3/4 |" in card
    go2("policy", "card", "blind", str(reference["folder"])).refused("not of 'blind'")
    (tmp_path / "other.json").write_text('{"format": 1}')
    go2("policy", "card", "student", "other.json").refused("other.json", "not the results")


@pytest.mark.parametrize("name", resources.shipped("policies"))
def test_each_shipped_card_is_of_the_shipped_bundle(go2, name):
    bundle, *fallbacks = lineup_for(load_bundle(name), load_settings()).members()
    card = (bundle.folder / "card.md").read_text()
    assert card.startswith(go2("policy", "card", name).out.removesuffix("No results were given.\n"))
    assert ("### g1" if name == "g1-mpc" else "### main") in card and all(
        each.sha256[:12] in card for each in fallbacks
    )


def test_names_stay_text_in_html_and_xml(reference):
    html = (reference["folder"] / "report.html").read_text()
    assert "&lt;b&gt;step&lt;/b&gt; &amp;" in html and "<b>step" not in html
    assert html.count("<svg") == 8 and "http" not in html and "<script" not in html
    assert ElementTree.parse(reference["folder"] / "junit.xml").find("*/testcase").get("name") == STEP


def test_a_killed_suite_resumes_and_a_killed_worker_loses_nothing(reference, spawn, tmp_path):
    arguments, out = ("suite", SHORT, "--runs=4", "--workers=2", "--json"), tmp_path / "results/short_suite"
    first = spawn(*arguments, config=None)
    eventually(lambda: saved_runs(out) >= 1)
    first.kill()
    first.wait()
    with (out / "unfinished.jsonl").open("a") as journal:
        journal.write('{"cut sho')
    done, second = saved_runs(out), spawn(*arguments, config=None)
    eventually(lambda: workers_of(second))[0].kill()
    ended = second.end()
    assert f"resuming after {done}" in ended.err
    assert ended.json["runs"] == reference["runs"]
    assert not (out / "unfinished.jsonl").exists()


@pytest.mark.long
def test_a_cluster_gives_the_same_results_though_a_worker_dies(reference, spawn, tmp_path):
    pytest.importorskip("distributed")
    address_file = tmp_path / "scheduler.json"
    dask = (sys.executable, "-m", "dask")
    spawn.command(
        *dask,
        "scheduler",
        "--host=127.0.0.1",
        "--port=0",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
        f"--scheduler-file={address_file}",
    )
    address = json.loads(
        eventually(
            lambda: address_file.exists() and address_file.read_text().endswith("}") and address_file.read_text()
        )
    )["address"]
    flags = ("--nthreads=1", "--no-nanny", "--no-dashboard", "--host=127.0.0.1")
    workers = [spawn.command(*dask, "worker", address, *flags) for _ in range(2)]
    for worker in workers:
        worker.says("Registered to")
    suite = spawn("suite", SHORT, "--runs=4", f"--cluster={address}", "--out=out", "--json", config=None)
    eventually(lambda: saved_runs(tmp_path / "out") >= 1)
    workers[0].kill()
    assert suite.end().json["runs"] == reference["runs"]


def test_earlier_results_are_never_replaced_silently(reference, go2, tmp_path):
    shutil.copytree(reference["folder"], tmp_path / "results/short_suite")
    quick = ("suite", SHORT, "--runs=1", "--only=flat")
    go2(*quick, "--out=results/short_suite").refused("other results", "--force")
    assert "short_suite-2" in go2(*quick, "--record").err
    assert len(json.loads((tmp_path / "results/short_suite/results.json").read_text())["runs"]) == 8
    assert go2("replay", *(tmp_path / "results/short_suite-2/recordings").iterdir()).status == 0


def test_a_baseline_fails_only_on_a_real_regression(reference, go2, tmp_path):
    against = ("suite", SHORT, "--only=step", "--runs=4", "--baseline", reference["folder"], "--json")
    assert go2(*against, "--seed=10").json["regressions"] == []
    (tmp_path / "weak.yaml").write_text("sim: {motor_strength: 0.2}")
    ended = go2(*against, "--config=weak.yaml")
    assert ended.status == 1 and any("0 of 4 passed, against 4 of 4" in line for line in ended.json["regressions"])
    go2("suite", SHORT, "--baseline=weak.yaml").refused("weak.yaml", "not the results")


def test_crossing_on_the_knees_is_no_pass_and_an_error_loses_no_other_run(go2, tmp_path):
    (tmp_path / "s.yaml").write_text("""
seeds: 1
cases:
  - scenes: [kerb.xml]
  - scenes: [flat]
    commands: [{type: hold, for_s: 1}]
    faults:
      - {name: sound}
      - {name: heavy, sim: {payload_kg: 40}, controller: {torque_time_s: 99}}
""")
    (
        tmp_path / "kerb.xml"
    ).write_text("""<mujoco><worldbody><geom type="plane" size="0 0 1"/><site name="goal" pos="1 0 0"/>
      <body pos="5 5 5"><joint type="slide" stiffness="1e12" springref="1"/><geom size=".1"/></body>
      </worldbody></mujoco>""")
    ended = go2("suite", "s.yaml", "--policy=blind", "--json", "--out=out")
    blown, sound, kneeling = ended.json["runs"]
    assert (blown["outcome"], sound["passed"], kneeling["outcome"], ended.status) == ("error", True, "done", 1)
    assert "blew up" in blown["failures"][0] and "body_contact_share" in kneeling["failures"][0]
    suite = ElementTree.parse(tmp_path / "out/junit.xml").find("testsuite")
    assert (suite.get("errors"), suite.get("failures")) == ("1", "1")


def test_ladders_and_rankings_are_summarised(go2, tmp_path):
    (tmp_path / "s.yaml").write_text("""
seeds: 1
rank_faults: true
require: {pass_rate: 0}
cases:
  - ladder: up
    for_each: {h: [0.05, 0.9, 0.06]}
    scenes: [{name: $h, segments: [{type: flat, length_m: 0.7}, {type: bar, height_m: $h, length_m: 0.3}]}]
  - scenes: [flat]
    commands: [{type: track, vx: 0.5, for_s: 1}]
    faults: [{name: nominal}, {name: slight, sim: {payload_kg: 0.1}}, {name: grave, sim: {motor_strength: 0.1}}]
""")
    ended = go2("suite", "s.yaml", "--policy=blind", "--json")
    summary = ended.json["summary"]["by_policy"]["blind"]
    assert summary["ladders"] == {"up": "0.05, +0.5 m/s"}
    assert [row["fault"] for row in summary["ranking"]] == ["grave", "slight"]
    assert ended.status == 0


STALLS_ARE_LONG = """
from go2_deploy.cli.main import main
from go2_deploy.evaluation.trials import live_rig

assert live_rig._MOST_LOST_S < 1 and live_rig._LONGEST_GAP_S < 1
live_rig._MOST_LOST_S = live_rig._LONGEST_GAP_S = 2
if __name__ == "__main__":
    main()
"""
"""`go2`, with a measure of a stall that a busy machine does not reach by itself. Its workers import this too."""


@needs_ros
@pytest.mark.long
def test_a_live_run_that_stalls_is_repeated(spawn, tmp_path):
    (tmp_path / "go2.py").write_text(STALLS_ARE_LONG)
    flags = ("--live", "--runs=1", "--only=flat", "--policy=blind", "--json", f"--domain={DOMAIN}")
    suite = spawn.command(sys.executable, "go2.py", "suite", SHORT, *flags, f"--config={PATIENT}")
    awaited(walking(), lambda telemetry: telemetry.status.command.twist.vx < -0.1)
    simulator = suite.child("sim")
    simulator.send_signal(signal.SIGSTOP)
    since_s = time.monotonic()
    awaited(Controller(DOMAIN), lambda _: time.monotonic() - since_s > 2.5)
    simulator.send_signal(signal.SIGCONT)
    ended = suite.end()
    (run,) = ended.json["runs"]
    assert run["outcome"] == "done" and run["vx"] < -0.1
    assert run["spoiled_tries"][0].startswith("the simulator lost")
    assert "repeated, since the simulator lost" in ended.err


def test_a_live_run_whose_every_try_stalls_is_an_error_and_never_scored(monkeypatch):
    monkeypatch.setattr(live_job, "running", nullcontext)
    monkeypatch.setattr(live_job, "live_rig", lambda _: nullcontext(SimpleNamespace(stall="the simulator lost 1 s")))
    monkeypatch.setattr(live_job, "Run", lambda rig, **_: rig)
    monkeypatch.setattr(live_job.RunPlan, "perform", lambda *_: {"outcome": "done"})
    run = next(jobs(load_plan(Request(str(SHORT), live=True)), set(), {})).run(DOMAIN)
    assert (run["outcome"], run["passed"]) == ("error", False) and "stalled in all 3 tries" in run["failures"][0]


@pytest.mark.parametrize(
    ("text", "causes"),
    [
        ("seed: 3\ncases: [{scenes: [flat]}]", ["unknown key 'seed'", "Did you mean 'seeds'"]),
        ("cases: [{scene: [flat]}]", ["cases[0]", "Did you mean 'scenes'"]),
        ("cases: [{scenes: [stairs]}]", ["no such scene", "stairs_up"]),
        ("cases: [{scenes: [flat], commands: [{type: trak}]}]", ["Did you mean 'track'"]),
        ("cases: [{scenes: [flat], commands: [0]}]", ["commands[0].vx", "speed"]),
        ("cases: [{scenes: [flat], faults: [{name: x, sim: {payload: 1}}]}]", ["fault 'x'", "payload_kg"]),
        ("cases: [{scenes: [flat], require: {limits: {kick: {max: 1}}}}]", ["Did you mean 'kicks'"]),
        ("cases: [{scenes: [flat, flat]}]", ["both called"]),
        ("seeds: 99999\ncases: [{scenes: [flat, kerb]}]", ["199,998 runs", "100,000"]),
        (f"cases: [{{scenes: [flat], for_each: {{a: &n {list(range(99))}, b: *n, c: *n}}}}]", ["2,000 conditions"]),
        ("sim: {payload_kg: 1}", ["unknown key 'sim'"]),
        ("#" * 1_000_001, ["1,000,000 bytes"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_suite_is_refused_before_anything_runs(go2, tmp_path, text, causes):
    (tmp_path / "s.yaml").write_text(text)
    go2("suite", "s.yaml").refused(*causes)
    assert not (tmp_path / "results").exists()


def test_a_suite_works_as_people_save_it(tmp_path):
    text = "policies: [Blind]\r\ncases:\r\n- scenes: [Kerb]\r\n  commands: [{type: Cross, vx: 5e-1}]\r\n"
    (tmp_path / "s.yaml").write_bytes(text.encode("utf-8-sig"))
    assert [condition.name for condition in load_plan(Request(str(tmp_path / "s.yaml"))).conditions] == [
        "Kerb, +0.5 m/s"
    ]
