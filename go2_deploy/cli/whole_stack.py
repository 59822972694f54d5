"""`go2 up` and `go2 demo`: the whole stack."""

import time
from functools import partial
from pathlib import PurePosixPath
from typing import Annotated, Any

import typer

from go2_deploy import _core
from go2_deploy.base import effects
from go2_deploy.base.network import LOOPBACK, ros_domain
from go2_deploy.base.places import parse_route
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.cli import check, options
from go2_deploy.cli.console import StatusLine, messages, print_json, print_table
from go2_deploy.cli.hardware import take_over
from go2_deploy.errors import Go2Error, warn
from go2_deploy.policy.bundle import load_bundle, require_pair
from go2_deploy.policy.lineup import lineup_for_several, require_switchable
from go2_deploy.runtime.apart import run_apart
from go2_deploy.runtime.control.explain import condition, situation
from go2_deploy.runtime.stack import VITAL, Plan, Stack, running

_REFRESH_S = 0.2


def _details(telemetry: _core.Telemetry) -> str:
    status = telemetry.status
    asked = telemetry.status.command.twist
    parts = [f"cmd {asked.vx:+.2f} {asked.vy:+.2f} {asked.wz:+.2f}", f"vx {status.odometry.velocity.x:+.2f}"]
    if status.command.limit == _core.Limit.clamped:
        parts[0] += " (clamped)"
    elif status.command.limit == _core.Limit.timed_out and not telemetry.heartbeat_missing:
        parts[0] += " (none received)"
    if status.ownership == _core.Ownership.shadow:
        gap_rad = max(abs(target - q) for target, q in zip(telemetry.targets_rad, status.state.q, strict=False))
        parts.append(f"targets within {gap_rad:.2f} rad of the joints")
    if status.map != _core.MapState.unused:
        parts.append(f"map {status.map_age_s:.2f} s old")
    return " | ".join([*parts, f"{telemetry.loop.late_ticks} late ticks"])


def _follow(stack: Stack, line: StatusLine) -> None:
    """A dead bridge or mapper is reported, and the robot stays on its feet."""
    lost: list[str] = []
    while not stack.stop:
        stack.launcher.check(*VITAL)
        for name, child in stack.launcher.children.items():
            for warning in child.new_warnings():
                messages.print(warning)
            if name not in (*lost, *VITAL) and (death := child.death()):
                lost.append(name)
                outcome = "The robot lies down" if name == "guardian" and stack.plan.hardware else "The robot stays up"
                messages.print(f"{death}\n{outcome}. To start it again: go2 {child.command_line}")
        stack.controller.poll()
        telemetry = stack.controller.latest
        if telemetry:
            gist = "controller not answering" if stack.controller.silent_s > 1 else situation(telemetry)
            notes = filter(None, (child.note() for child in stack.launcher.children.values()))
            line.show(", ".join([gist, *(f"{name} died" for name in lost), *notes]), _details(telemetry))
        time.sleep(_REFRESH_S)


def _review_scene(plan: Plan, settings: Settings) -> None:
    from go2_deploy.sim.plant import lying_at_start
    from go2_deploy.sim.scene import load_scene

    scene = load_scene(plan.scene or "flat", settings.sim).routed(parse_route(plan.start))
    require_pair(plan.policy, plan.robot_kind(), scene.robot)
    if not plan.external_sim:
        lying_at_start(scene, settings.sim)


def _review_up(context: typer.Context, plan: Plan, no_viewer: bool) -> None:
    """Says what will have no effect, which the supervised processes leave unsaid."""
    plan.require_allowed()
    if plan.alternatives:
        require_switchable([load_bundle(each) for each in plan.policies])
    if plan.hardware:
        options.warn_unused(context, "with --hardware", "seed")
    else:
        options.warn_unused(context, "without --hardware", "share_domain", "confirmed", "unchecked")
    if plan.shadow:
        options.warn_unused(context, "with --shadow", "unchecked")
    if not plan.scene:
        options.warn_unused(context, "without --scene", "plugin")
    if not plan.ros:
        options.warn_unused(context, "with --no-ros", "namespace", "share_domain")
        if plan.ros_args:
            warn("--ros-args has no effect with --no-ros.")
    if no_viewer:
        options.warn_unused(context, "with --no-viewer", "viewer_drive")
    if plan.external_sim and not plan.scene:
        options.warn_unused(context, "with --external-sim and no --scene", "robot", "seed")
    settings = load_settings(plan.config, None if plan.hardware else plan.robot).for_robot(plan.robot_kind())
    simulation = Place.external_sim if plan.external_sim else Place.live
    effects.review(settings, Place.hardware if plan.hardware else simulation, plan.config)
    if not plan.hardware and (plan.scene or settings.sim.robot or plan.start is not None):
        run_apart(partial(_review_scene, plan, settings), "loading the scene")


def up(
    context: typer.Context,
    policy: options.Policies = None,
    scene: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help=options.SCENE_HELP, show_default="flat")
    ] = None,
    robot: options.Robot = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    domain: options.RobotDomain = None,
    interface: options.Interface = LOOPBACK,
    seed: options.Seed = 0,
    no_ros: options.NoRos = False,
    external_sim: options.ExternalSim = False,
    record: options.Record = None,
    namespace: options.Namespace = "",
    hardware: options.Hardware = False,
    shadow: options.Shadow = False,
    share_domain: options.ShareDomain = False,
    confirmed: options.Confirmed = False,
    unchecked: options.Unchecked = False,
    no_viewer: Annotated[bool, typer.Option("--no-viewer", help="Run without the page for a browser.")] = False,
    viewer_drive: Annotated[
        bool, typer.Option("--viewer-drive", help="With --hardware: let the viewer drive.")
    ] = False,
    publish_map: Annotated[
        bool, typer.Option("--publish-map", help="Publish the robot's floor as /map, and map -> odom, for Nav2.")
    ] = False,
    start: options.Start = None,
    speed: options.Speed = None,
    camera: options.Camera = False,
    as_json: options.Json = False,
) -> None:
    """Start the whole stack, stand up, and follow /cmd_vel until interrupted.

    With --hardware it checks the robot and the policy, takes the robot over once you confirm, and leaves it lying.
    Anything from --ros-args on goes to the bridge.
    """
    first, *alternatives = policy or [options.policy_for(context, options.USUAL_POLICY, config, robot)]
    domain = options.domain_for(domain, hardware)
    plan = Plan(
        policy=first,
        alternatives=tuple(alternatives),
        scene=scene,
        config=config,
        robot=robot,
        domain=domain,
        interface=interface,
        seed=seed,
        ros=not no_ros,
        external_sim=external_sim,
        record=record,
        namespace=namespace,
        publish_map=publish_map,
        ros_args=options.ros_args(context),
        hardware=hardware,
        shadow=shadow,
        share_domain=share_domain,
        start=start,
        speed=options.speed_of(speed),
        camera=camera,
        plugins=tuple(plugin or ()),
    )
    _review_up(context, plan, no_viewer)

    def before_the_controller() -> None:
        if hardware:
            settings = load_settings(config).on_hardware()
            lineup = lineup_for_several([load_bundle(each) for each in plan.policies], settings)
            with line.paused():
                gate = partial(check.require_pass, config=config, unchecked=unchecked)
                take_over(lineup.policies(), settings, plan.domain, interface, shadow, confirmed, gate)

    with StatusLine() as line, running(plan, line.show, before_the_controller) as stack:
        if not stack.stop:
            topic = PurePosixPath("/", namespace, "cmd_vel")
            ros = f"Following {topic} on ROS domain {ros_domain()}"
            messages.print(f"Ready on SDK2 domain {domain}. {'No ROS bridge' if no_ros else ros}. Ctrl-C stops.")
            if hardware and not shadow:
                messages.print(
                    f"The robot is damped. In another terminal: `go2 mode stand --domain {domain}`, then `walk`."
                )
            if alternatives:
                messages.print(f"To switch between the policies, at rest: `go2 mode policy NAME --domain {domain}`.")
            if not no_viewer:
                stack.launcher.start(plan.viewer_command(viewer_drive))
        _follow(stack, line)
    if as_json:
        print_json(stack.summaries())


def _print_demo(result: dict[str, Any]) -> None:
    loop = result["processes"]["controller"]
    rest_s = result.get("time_to_rest_s")
    lateness = loop["lateness_us"]
    usage = result["usage"].values()
    rows = {
        "Outcome": result["outcome"] + (f" (guard: {result['guard']})" if result["guard"] else ""),
        "Route": "{distance_m:.1f} m in {duration_s:.1f} s, {climbed_m:.2f} m up at its highest".format(**result),
        "Mean speed": f"{result['mean_speed']:.2f} m/s, commanded {abs(result['vx']):.2f}",
        "Greatest tilt": f"{result['max_tilt_deg']:.0f} degrees",
        "On the fallback": f"{result['degraded_share']:.0%} of the time",
        "Watchdog": "not at rest" if rest_s is None else f"at rest {rest_s:.2f} s after the last command",
        "Real-time factor": f"{result['real_time_factor']:.3f}",
        "Loop lateness": f"{lateness['p50']:.0f} us median, {lateness['p99']:.0f} us p99",
        "Late ticks": f"{loop['late_ticks']} of {loop['ticks']}",
        "Cost": f"{sum(u['cores'] for u in usage):.2f} cores, {sum(u['resident_mb'] for u in usage):.0f} MB",
    }
    print_table(["", ""], rows.items())


def demo(
    context: typer.Context,
    policy: options.Policy = "student",
    scene: options.Scene = "demo",
    vx: options.Vx = 0.5,
    robot: options.Robot = None,
    config: options.Config = None,
    plugin: options.Plugin = None,
    domain: options.Domain = 1,
    interface: options.Interface = LOOPBACK,
    seed: options.Seed = 0,
    no_ros: options.NoRos = False,
    record: options.Record = None,
    start: options.Start = None,
    goal: options.Goal = None,
    as_json: options.Json = False,
) -> None:
    """Start the whole stack, drive to the scene's goal over /cmd_vel, report, and stop."""
    from go2_deploy.evaluation.trials.demo import run_demo

    policy = options.policy_for(context, policy, config, robot)
    scene = options.scene_for(context, scene, policy)
    effects.review(load_settings(config, robot), Place.live, config)

    def show(telemetry: _core.Telemetry, distance_m: float, length_m: float) -> None:
        line.show(f"{condition(telemetry.status)} | {int(distance_m)} of {length_m:.1f} m", _details(telemetry))

    plan = Plan(
        policy=policy,
        scene=scene,
        config=config,
        robot=robot,
        domain=domain,
        interface=interface,
        seed=seed,
        ros=not no_ros,
        record=record,
        start=start,
        plugins=tuple(plugin or ()),
    )
    with StatusLine() as line:
        result = run_demo(plan, vx, line.show, show, parse_route(start, goal))
    if as_json:
        print_json(result)
    else:
        _print_demo(result)
    if result["outcome"] != "crossed":
        raise Go2Error(f"The robot did not reach the goal: {result['outcome']}")
