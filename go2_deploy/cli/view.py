"""`go2 view` and `go2 render`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import track

from go2_deploy.base import effects, schemas
from go2_deploy.base.places import Route
from go2_deploy.base.settings import load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.cli import options
from go2_deploy.cli.console import messages, print_json
from go2_deploy.errors import Go2Error, InputError
from go2_deploy.policy.bundle import load_bundle, read_description, robot_for
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.robots.catalogue import ROBOTS

Recording = Annotated[
    Path | None, typer.Argument(help="A file from --record or the flight recorder, or a rosbag of /lowstate.")
]
_LOOPBACK_HOSTS = ("127.0.0.1", "localhost")


def view(
    context: typer.Context,
    recording: Recording = None,
    scene: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="The one that `go2 sim` runs.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32, help="The one that `go2 sim` was given.")] = 0,
    policy: options.Policies = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    domain: options.RobotDomain = None,
    hardware: options.Hardware = False,
    drive: Annotated[bool, typer.Option("--drive", help="Allow driving with --hardware or another --host.")] = False,
    host: Annotated[str, typer.Option(help="Anyone who can reach this address can use the page.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=64000, help="If it is busy, the next free one is taken.")] = 8080,
    as_json: options.Json = False,
) -> None:
    """Show a running stack, or a recording, in a browser. `go2 up` starts this for you."""
    from go2_deploy.sim import fleet
    from go2_deploy.sim.scene import load_scene
    from go2_deploy.viewer import frame, playback, running_stack

    if scene and (recording or hardware):
        raise InputError("--scene is for `go2 sim`. A recording holds its own, and a real robot is shown on its map.")
    if recording:
        options.warn_unused(
            context, "with a recording", "seed", "policy", "config", "plugin", "domain", "hardware", "drive"
        )
        playback.run((host, port), recording, messages.print)
    else:
        if not scene:
            options.warn_unused(context, "without --scene", "seed", "config", "plugin")
        described = [read_description(each) for each in policy or [options.USUAL_POLICY]]
        robot = ROBOTS[described[0][1].robot]
        world = None
        load = frame.Load()
        if scene:
            settings = load_settings(config).for_robot(robot)
            world = load_scene(scene, settings.sim)
            load = frame.Load.of(fleet.one_robot(world, settings, seed).sim)
        windows = {folder.resolve().name: frame.window_of(description) for folder, description in described}
        domain = options.domain_for(domain, hardware)
        # Domain 0 is a real robot's, whatever the flags say.
        harmless = not hardware and domain != 0 and host in _LOOPBACK_HOSTS
        running_stack.run(
            (host, port), domain, world, windows, robot, load, hardware, drive or harmless, messages.print
        )
    if as_json:
        print_json({})


def render(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Ending in .gif or .mp4.")],
    recording: Recording = None,
    scene: options.Scene = "stairs_up",
    policy: options.Policy = "student",
    vx: options.Vx = 0.5,
    seed: options.Seed = 0,
    config: options.Config = None,
    plugin: options.Plugin = None,
    robot: options.Robot = None,
    width: Annotated[int, typer.Option(min=160, max=3840, help="In pixels.")] = 640,
    speed: Annotated[int, typer.Option(min=1, max=1000, help="Play it this many times as fast.")] = 1,
) -> None:
    """Film a recording, or else one run of `go2 trial`, with the map and the foot forces drawn in."""
    if recording:
        options.refuse_unused(
            context, "to film a recording", "scene", "policy", "vx", "seed", "config", "plugin", "robot"
        )
    from go2_deploy.evaluation.trials.run_plan import RunPlan, review_run_plan
    from go2_deploy.evaluation.trials.tasks import Cross
    from go2_deploy.sim import scenery
    from go2_deploy.sim.scene import load_scene
    from go2_deploy.viewer import film, frame, recorded, trial

    film.check_output(out)
    if recording:
        stored = recorded.read_recorded(recording)
        frames = stored.frames
        window = stored.window
        shown = stored.scenery
    else:
        policy = options.policy_for(context, policy, config, robot)
        scene = options.scene_for(context, scene, policy)
        settings = load_settings(config, robot).for_robot(robot_for(policy))
        task = schemas.validate(Cross, {"vx": vx}, "--vx")
        effects.review(settings, Place.lockstep, config)
        world = load_scene(scene, settings.sim).routed(Route())
        lineup = lineup_for(load_bundle(policy), settings)
        review_run_plan(world, task, settings)
        frames, outcome = trial.trial_frames(RunPlan(world, lineup, task, settings, seed))
        window = frame.window_of(lineup.walk.description)
        shown = scenery.of(world)
        if not frames:
            raise Go2Error(f"There is nothing to film: the robot {outcome} before its first command")
        messages.print(f"Outcome: {outcome}")
    film.write_film(
        out,
        track(frames, "Filming", console=messages, transient=True, disable=not messages.is_terminal),
        shown,
        window,
        width,
        speed,
    )
    messages.print(f"Wrote {out}")
