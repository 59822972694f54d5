"""`go2 scene`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from go2_deploy import _core
from go2_deploy.base.places import parse_route
from go2_deploy.cli import options
from go2_deploy.cli.console import print_json, results
from go2_deploy.errors import InputError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Make files from a scene.")
_STEP_M = _core.Abilities().step_m


@app.command()
def maps(
    scene: Annotated[str, typer.Argument(metavar="SCENE", help=options.SCENE_HELP)],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")] = Path("maps"),
    start: options.Start = None,
    max_step_height: Annotated[
        float, typer.Option(min=0.02, max=1, metavar="M", help="A higher step is an obstacle.")
    ] = _STEP_M,
    plugin: options.Plugin = None,
    as_json: options.Json = False,
) -> None:
    """Write a Nav2 map of each floor, and floors.yaml, which lists the stairs and ramps that join them.

    A floor with neither stairs to it nor walls around it is taken for a roof. To map one, give --start on it.
    """
    from go2_deploy.sim import map_files
    from go2_deploy.sim.occupancy import Maps
    from go2_deploy.sim.scene import load_scene

    if math.isnan(max_step_height):
        raise InputError("--max-step-height: expected a number")
    map_files.require_no_maps(out)
    world = load_scene(scene).routed(parse_route(start))
    if not len(world.terrain_geoms()):
        raise InputError(f"{world.source}: it has no ground, since nothing in it collides")
    index = map_files.write_maps(Maps(world, max_step_height), out)
    if as_json:
        print_json(index)
        return
    for floor in index["floors"]:
        results.print(f"{out / floor['map']}: the floor at z = {floor['z_m']:.2f}")
    joined = [f"{link['type']} from {link['bottom']['floor']} to {link['top']['floor']}" for link in index["links"]]
    results.print(f"{out / map_files.INDEX}: {', '.join(joined) or 'no stairs or ramps between floors'}")
