"""Writes docs/recipe-keys.md from the trainer's own schemas and rewards. A test holds the page equal to this."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import yaml
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from go2_deploy.train import real_robots
from go2_deploy.train.contract import Contract, Gait, Layers
from go2_deploy.train.env import rewards
from go2_deploy.train.inheritance import NOT_INHERITED
from go2_deploy.train.stage import Stage
from go2_deploy.train.world import Randomisation, Task, World

PAGE = Path(__file__).with_name("recipe-keys.md")


def _meanings(schema: type[BaseModel]) -> dict[str, str]:
    """The docstring under each key."""
    (definition,) = ast.parse(inspect.getsource(schema)).body
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(key.target): " ".join(ast.literal_eval(text.value).split())
        for key, text in pairwise(definition.body)
        if isinstance(key, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def _spelled(value: object) -> str:
    plain = to_jsonable_python(value)
    if isinstance(plain, list) and len(plain) == 1 and isinstance(plain[0], list):
        (plain,) = plain  # one range that serves for all
    text = yaml.safe_dump(plain, default_flow_style=True, width=1000).removesuffix("...\n").strip()
    return "" if plain in (None, "", {}, []) else f"`{text}`"


def _keys(schema: type[BaseModel], prefix: str = "", without: tuple[str, ...] = ()) -> Iterator[list[str]]:
    meanings = _meanings(schema)
    for name, field in schema.model_fields.items():
        if name not in without:
            is_a_section = isinstance(field.default, BaseModel) or field.is_required()
            yield [f"`{prefix}{name}`", "" if is_a_section else _spelled(field.default), meanings[name]]


def _table(header: list[str], rows: list[list[str]]) -> str:
    first, *others = (f"| {' | '.join(row)} |" for row in [header, *rows])
    return "\n".join([first, "|---" * len(header) + "|", *others])


def _ranges() -> Iterator[list[str]]:
    fleet = real_robots.of_the_fleet("measured")
    for key, default, meaning in _keys(Randomisation):
        yield [key, default, _spelled(fleet.get(key.strip("`"))), meaning]


def _rewards() -> Iterator[list[str]]:
    for name, term in rewards.TERMS.items():
        yield [f"`{name}`", f"{term.weight:g}", term.about]


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names[:-1]) + f" and `{names[-1]}`"


def page() -> str:
    usual = ["Key", "Default", "Meaning"]
    policy = [*_keys(Contract, without=("gait", "layers")), *_keys(Gait, "gait."), *_keys(Layers, "layers.")]
    of_style = tuple(name for name, term in rewards.TERMS.items() if term.style)
    return f"""# The keys of a recipe

[Training](training.md#the-recipe) explains recipes.

## The policy

All the stages share these keys.
A stage that descends from a bundle uses only `layers.critic`.

{_table(usual, policy)}

## A stage

A stage never takes {_listed(NOT_INHERITED)} from another.

{_table(usual, list(_keys(Stage)))}

## The world

{_table(usual, list(_keys(World)))}

## A task

{_table(usual, list(_keys(Task, without=("name",))))}

## The ranges

These are the keys of `randomise`, which is domain randomisation. Each episode draws its robot from them.

{_table(["Key", "Default", "With `fleet: true`", "Meaning"], list(_ranges()))}

## The rewards

Each step's reward is the weighted sum of the terms below.

{_table(["Reward", "Default weight", "What it measures"], list(_rewards()))}

During `recovery_s`, the rewards of style are waived:
{_listed(of_style)}.

For a stage that descends from a bundle, the default weights of
{_listed(rewards.OF_OUR_GAIT)} are zero.
"""


if __name__ == "__main__":
    PAGE.write_text(page())
