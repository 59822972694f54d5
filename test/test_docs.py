"""The manual is held to the product: its Python runs, its links lead somewhere, and its commands exist."""

import functools
import itertools
import re
import shlex
import subprocess
import sys
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

import pytest
import typer
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from support import ROOT

from go2_deploy.cli.commands import app
from go2_deploy.evaluation.trials.metrics import METRICS
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.runtime import ros_environment

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
NOT_RUN = re.compile(r"# Not run by the tests: \S")
"""The first line of a Python block that cannot run here, which goes on to give the reason."""
MARKDOWN = MarkdownIt("commonmark").enable("table").use(anchors_plugin, max_level=6)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@functools.cache
def tokens(page):
    blocks = MARKDOWN.parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fences(page, *languages):
    return [token for token in tokens(page) if token.type == "fence" and token.info.split(" ")[0] in languages]


def script(blocks):
    """Each block keeps its line numbers, so that a traceback points into the page."""
    text = ""
    for block in blocks:
        text += "\n" * (block.map[0] + 1 - text.count("\n")) + block.content
    return text


def run_examples(page, folder):
    blocks = fences(page, "python", "py")
    for block in blocks:
        compile(script([block]), str(page), "exec")
    source = script(block for block in blocks if not NOT_RUN.match(block.content))
    if "import rclpy" in source:
        pytest.importorskip("rclpy")
        ros_environment.prepare()
    file = folder / f"{page.stem}_md.py"
    file.write_text(source, encoding="utf-8")
    return subprocess.run([sys.executable, file], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def leads_somewhere(target, page):
    link = urlsplit(target)
    if link.scheme:
        return True
    path = page.parent / unquote(link.path) if link.path else page
    if not path.exists():
        return False
    if link.fragment and path.suffix == ".md":
        return unquote(link.fragment) in [token.attrs["id"] for token in tokens(path) if token.type == "heading_open"]
    return True


def broken_links(page):
    targets = [token.attrGet("href") or token.attrGet("src") for token in tokens(page)]
    return [target for target in targets if target and not leads_somewhere(target, page)]


def go2_commands(page):
    """The words after each `go2`, in shell blocks and in running text."""
    blocks = fences(page, "sh", "bash", "shell", "console", "")
    lines = [line for block in blocks for line in block.content.replace("\\\n", " ").splitlines()]
    lines += [token.content for token in tokens(page) if token.type == "code_inline"]
    for line in lines:
        for found in re.finditer(r"(?:^|\s|bin/)go2 +(?=([a-z-].*))", line):
            words = shlex.shlex(found[1], posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield list(itertools.takewhile(lambda word: not re.fullmatch(r"[|&;<>()]+|--ros-args", word), words))


@functools.cache
def command_line():
    return typer.main.get_command(app)


def unknown_words(words):
    command = command_line()
    while hasattr(command, "commands") and words and words[0][0].islower():
        name, *words = words
        if not (command := command.commands.get(name)):
            return [name]
    known = {"--help", *(flag for each in command.params for flag in (*each.opts, *each.secondary_opts))}
    unknown = [word for word in words if re.match("--?[a-z]", word) and word.split("=")[0] not in known]
    listed = command.params and re.fullmatch(r"(?:One|Any) of: (.*)\.", command.params[0].help or "")
    if listed and words and words[0][0].islower() and words[0] not in listed[1].split(", "):
        unknown.append(words[0])
    return unknown


def wrong_commands(page):
    return {shlex.join(words): unknown for words in go2_commands(page) if (unknown := unknown_words(words))}


@pytest.mark.parametrize("page", [page for page in PAGES if fences(page, "python", "py")], ids=lambda page: page.name)
def test_a_pages_python_runs_as_one_script(page, tmp_path):
    ended = run_examples(page, tmp_path)
    assert ended.returncode == 0, ended.stderr


@every_page
def test_links_lead_to_files_and_headings_that_exist(page):
    assert broken_links(page) == []


def test_the_sources_point_to_pages_that_exist():
    folders = ("config", "controller_cpp", "docker", "examples", "go2_deploy", "launch")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    texts = [file.read_text("utf-8") for file in files if file.suffix in (".py", ".cpp", ".hpp", ".yaml", ".md")]
    pointers = {pointer for text in texts for pointer in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", text)}
    assert pointers and [each for each in pointers if not leads_somewhere(each, PAGES[0])] == []


@every_page
def test_commands_and_flags_exist(page):
    assert wrong_commands(page) == {}


def test_these_checks_find_a_pages_mistakes(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# A `title`\n"
        "[Good](#a-title), [bad](page.md#other), ![bad](gone.png), `go2 policy lisst` and `go2 mode dance`.\n"
        "```sh\ngo2 trial --vx -1 && go2 up --sceen=flat --ros-args -p a:=1  # --comment\n```\n"
        "```python\nspeed = 0\n```\n"
        "```python\n# Not run by the tests: it needs a trainer.\nimport trainer\n```\n"
        "```python\n1 / speed\n```\n"
    )
    assert broken_links(page) == ["page.md#other", "gone.png"]
    assert list(wrong_commands(page).values()) == [["--sceen=flat"], ["lisst"], ["dance"]]
    error = run_examples(page, tmp_path).stderr
    assert "ZeroDivisionError" in error and "line 14" in error


def test_every_metric_has_a_row():
    rows = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/suites.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(METRICS) <= set(rows)


def test_the_plot_shows_the_tables_figures(tmp_path):
    subprocess.run([sys.executable, ROOT / "docs/plot_results.py", tmp_path / "new.svg"], check=True)
    new, kept = (
        [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]
        for svg in (tmp_path / "new.svg", ROOT / "docs/results.svg")
    )
    assert new and new == kept, "run python docs/plot_results.py"


def test_the_results_are_of_the_shipped_bundles():
    (row,) = re.findall(r"^\| Hash \|.*", (ROOT / "docs/results.md").read_text(encoding="utf-8"), re.MULTILINE)
    measured = [load_bundle(name).sha256[:8] for name in ("student", "blind", "mpc", "limp", "g1-mpc")]
    assert re.findall(r"`(\w+)`", row) == measured, "run python docs/measure.py"
