"""A training recipe: the policy's contract, and stages whose settings are all resolved."""

from typing import Annotated, Literal

import yaml
from pydantic import Field

from go2_deploy.base import formats, resources, schemas
from go2_deploy.base.schemas import Schema
from go2_deploy.robots.go2.joints import Motors
from go2_deploy.train import inheritance, review
from go2_deploy.train.borrowed import borrowed_contract
from go2_deploy.train.contract import Contract
from go2_deploy.train.stage import Stage
from go2_deploy.train.world import World


class Recipe(Schema):
    stored_as = formats.RECIPE
    format: Literal[2] = 2
    extends: str | None = None
    seed: Annotated[int, Field(ge=0)] = 1
    policy: Contract = Contract()
    world: World
    stages: Annotated[list[Stage], Field(min_length=1)]

    def origin_of(self, stage: Stage) -> str | None:
        """The bundle that the stage's network descends from."""
        earlier = next((each for each in self.stages if each.name == stage.start_from), None)
        return self.origin_of(earlier) if earlier else stage.from_bundle

    def policy_of(self, stage: Stage) -> Contract:
        origin = self.origin_of(stage)
        return borrowed_contract(origin, self.policy.layers) if origin else self.policy

    def shown(self, stages: list[Stage]) -> str:
        """Every setting of these stages, as YAML."""
        shown = {}
        for stage in stages:
            settings = stage.model_dump(mode="json", exclude={"name", "like", *stage.idle_keys()})
            tasks = {task.pop("name"): task for task in settings["world"]["tasks"]}
            settings["world"]["tasks"] = tasks
            if stage.later:
                settings["later"]["shares"] = dict(zip(tasks, stage.later.shares, strict=False))
            shown[stage.name] = settings
        policy = self.policy.model_dump(mode="json")
        if all(stage.actor == "bundle" for stage in stages):
            policy = {"layers": {"critic": self.policy.layers.critic}}
        document = {"seed": self.seed, "policy": policy, "stages": shown}
        return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=120)


def recipe_of(resolved: inheritance.Resolved, source: str) -> Recipe:
    recipe = schemas.validate(Recipe, resolved.document, source)
    review.stages_fit_together(recipe.stages, source)
    review.policy_takes_effect(recipe.policy, recipe.stages, source)
    for stage in recipe.stages:
        where = f"{source}, stage '{stage.name}'"
        review.stage_can_run(stage, recipe.policy_of(stage), resolved.stated[stage.name], where)
    return recipe


def load_recipe(name_or_path: str, motors: Motors | None = None) -> Recipe:
    """`motors` replaces the default ones."""
    path = resources.find("recipe", name_or_path, "recipes")
    return recipe_of(inheritance.resolved(inheritance.read(path), str(path), motors), str(path))
