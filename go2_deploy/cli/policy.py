"""`go2 policy list`, `card`, `import` and `check`."""

import shlex
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from go2_deploy.base import resources
from go2_deploy.cli import check, options, stress, tune
from go2_deploy.cli.console import print_json, print_table, results
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import Bundle, Learned, is_bundle, load_bundle
from go2_deploy.policy.description import Term

app = typer.Typer(no_args_is_help=True, help="List, describe, import, check, stress and tune policy bundles.")

PerJoint = Annotated[
    str | None, typer.Option(metavar="X[,X...]", help="One value, or one for each joint in the policy's order.")
]


def _summary(bundle: Bundle) -> dict[str, Any]:
    description = bundle.description
    return {
        "name": bundle.name,
        "path": str(bundle.folder),
        "sha256": bundle.sha256,
        "needs_map": bundle.spec.needs_map(),
        "recurrent": bundle.is_recurrent,
        "robot": description.robot,
        "controller": bundle.controller,
        "rate_hz": 1 / description.period_s,
        "commands": description.commands.model_dump(),
        "about": description.about,
    }


@app.command("list")
def list_(
    folders: Annotated[list[Path] | None, typer.Argument(help="Also list the bundles in these folders.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the shipped policies, and your own."""
    names = [resources.SHIPPED + name for name in resources.shipped("policies")]
    for folder in folders or []:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
        names += [str(each.absolute()) for each in [folder, *sorted(folder.iterdir())] if is_bundle(each)]
    rows = []
    errors = []
    for name in names:
        try:
            rows.append(_summary(load_bundle(name)))
        except InputError as error:
            errors.append(str(error))
    if as_json:
        print_json({"format": 1, "policies": rows})
    else:
        print_table(
            ["name", "robot", "sha256", "senses", "Hz", "vx, m/s", "about"],
            (
                [
                    r["name"],
                    r["robot"],
                    r["sha256"][:12],
                    "map" if r["needs_map"] else "blind",
                    f"{r['rate_hz']:g}",
                    "{:g} to {:g}".format(*r["commands"]["vx"]),
                    r["about"],
                ]
                for r in rows
            ),
        )
    if errors:
        raise InputError("\n".join(errors))


@app.command()
def card(
    name: Annotated[str, typer.Argument(metavar="NAME|DIR", help="The policy.")],
    measured: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RESULTS]...", help="Results of suites that it ran: folders or files."),
    ] = None,
) -> None:
    """Print a policy's card as Markdown: its training, its cost, and its limits in the given results."""
    from go2_deploy.evaluation.suites.card import card as card_text

    print(card_text(load_bundle(name), measured or []))


def _shape_of(term: Term) -> str:
    layout = term.layout
    if layout:
        return f"{layout.cells_x} x {layout.cells_y} cells of {layout.cell_m:g} m, {layout.fastest} fastest"
    if term.values:
        return ", ".join(f"{value:g}" for value in term.values)
    clip = (
        f", clipped to {term.clip[0]:g} and {term.clip[1]:g} {'before' if term.clip_first else 'after'}"
        if term.clip
        else ""
    )
    return (
        "x "
        + ", ".join(f"{scale:g}" for scale in term.scale)
        + clip
        + (f", period {term.period_s:g} s" if term.period_s else "")
        + (f", phases {' '.join(f'{phase:g}' for phase in term.phases)}" if term.phases else "")
    )


def _print_understanding(bundle: Learned) -> None:
    description = bundle.description
    rows = (
        [
            j.name,
            *(f"{v:g}" for v in (j.default_rad, j.kp, j.kd, j.action_scale)),
            f"{j.torque_limit_nm:g}" if j.torque_limit_nm else "the motor's",
        ]
        for j in description.joints
    )
    print_table(["joint, in order", "default", "kp", "kd", "action scale", "torque limit"], rows)
    kept = max(joint.target_smoothing for joint in description.joints)
    if kept:
        results.print(f"A low-pass filter moves the targets {1 - kept:.3f} of the way to each new action.")
    for each in description.inputs:
        history = f", history by {each.history_grouping}" if any(term.frames > 1 for term in each.terms) else ""
        results.print(f"\nInput '{each.name}', {each.size} values{history}:")
        print_table(
            ["term", "values", "frames, by age", "scale"],
            ([t.name or t.term, t.size, " ".join(map(str, each.ages_of(t))), _shape_of(t)] for t in each.terms),
        )
    outputs = [
        f"'{description.action_output}' is the action",
        *(f"'{m.output}' feeds '{m.input}'" for m in description.memory),
        *(f"'{name}' is ignored" for name in description.ignored_outputs),
    ]
    ranges = ", ".join(
        "{} {:g} to {:g}".format(axis, *getattr(description.commands, axis)) for axis in ("vx", "vy", "wz")
    )
    results.print(
        f"\nOutputs: {', '.join(outputs)}.\nIt runs at {1 / description.period_s:g} Hz, with commands {ranges}."
    )


@app.command("import")
def import_(
    source: Annotated[
        Path,
        typer.Argument(help="A training run's folder, its YAML, a checkpoint or a model. TorchScript must be trusted."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The bundle to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace a bundle in --out.")] = False,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="The model, if the folder has several.")] = None,
    preset: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="legged_gym, legged_gym_rough, isaaclab, isaaclab_rough, playground or holosoma."
        ),
    ] = None,
    joint_order: Annotated[
        str | None, typer.Option(metavar="ORDER", help="sdk, urdf, isaac, or the names with commas.")
    ] = None,
    default_pose: PerJoint = None,
    kp: PerJoint = None,
    kd: PerJoint = None,
    action_scale: PerJoint = None,
    period: Annotated[float | None, typer.Option(min=0.004, metavar="S", help="The control period.")] = None,
    gait_period: Annotated[float | None, typer.Option(min=0.01, metavar="S", help="The gait clock's period.")] = None,
    max_command: Annotated[str | None, typer.Option(metavar="VX,VY,WZ", help="The trained range, either way.")] = None,
    action_output: Annotated[str | None, typer.Option(metavar="NAME", help="The output that is the action.")] = None,
    memory: Annotated[
        list[str] | None, typer.Option(metavar="INPUT=OUTPUT", help="Recurrent state; repeatable.")
    ] = None,
    assume_go2: Annotated[bool, typer.Option("--assume-go2", help="The robot is a Go2, whatever its name.")] = False,
    trace: Annotated[Path | None, typer.Option(metavar="FILE", help="A reference trace to keep in the bundle.")] = None,
    terms: Annotated[
        str | None,
        typer.Option(metavar="TERM[:SCALE],...", help="The observation, as in ang_vel:0.25,gravity,command."),
    ] = None,
    history: Annotated[
        str | None, typer.Option(metavar="N[,HOW...]", help="Its frames, as in 5,frame,newest_first,zeros.")
    ] = None,
    encoder: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A model of the history. The policy gets the newest frame, then its output."),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="KEY[,KEY...]", help="Keys of the source that do not matter.")
    ] = None,
    robot: Annotated[
        str | None, typer.Option(metavar="NAME", help="go2 or g1.", show_default="the source's, or else go2")
    ] = None,
    activation: Annotated[
        str | None, typer.Option(metavar="NAME", help="A checkpoint's, such as elu.", show_default="the run's")
    ] = None,
    search: Annotated[bool, typer.Option("--search", help="Find what the source leaves open, by trial.")] = False,
    as_json: options.Json = False,
) -> None:
    """Make a bundle from another trainer's checkpoint or export, and say what was understood."""
    from go2_deploy.policy.importers.draft import Flags
    from go2_deploy.policy.importers.importing import Source

    flags = Flags(
        model,
        preset,
        joint_order,
        default_pose,
        kp,
        kd,
        action_scale,
        period,
        gait_period,
        max_command,
        action_output,
        tuple(memory or ()),
        assume_go2,
        trace,
        terms,
        history,
        encoder,
        tuple(ignore or ()),
        robot and options.robot_named(robot).name,
        activation,
    )
    files = Source(source, out, flags, force)
    if search:
        from go2_deploy.evaluation.policy_check.search import import_by_search

        bundle, notes = import_by_search(files, flags, partial(check.progress, "Trying choices"))
    else:
        bundle, notes = files.write(flags)
    if as_json:
        print_json(
            {"format": 1, "notes": notes, "description": bundle.description.model_dump(mode="json")} | _summary(bundle)
        )
        return
    _print_understanding(bundle)
    results.print(
        "\n".join([*notes, f"Wrote {out}. Next: go2 policy check {shlex.quote(resources.spelled(out, 'policies'))}"])
    )


app.command()(check.check)
app.command()(stress.stress)
app.command()(tune.tune)
