"""Makes recovery.gif: a fall, a motor that dies, and a walk on three legs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.rig import COMMAND_PERIOD_S, lockstep_rig
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim import scenery
from go2_deploy.sim.scene import load_scene
from go2_deploy.viewer.film import write_film
from go2_deploy.viewer.frame import Frame, window_of

SCENE = load_scene("flat")


def take(policy: str, changes: dict[str, Any], duration_s: float, shove_s: float = 0) -> Iterator[Frame]:
    settings = load_settings(changes)
    with lockstep_rig(SCENE, lineup_for(load_bundle(policy), settings), settings, 0) as rig:
        rig.bring_up()
        for step in range(round(duration_s / COMMAND_PERIOD_S)):
            if shove_s and 0 <= step * COMMAND_PERIOD_S - shove_s < 0.2:
                rig.push(_core.Vec3(0, 1.3, 0.1))
            rig.drive(_core.VelocityCommand(_core.Twist(0.5)))
            yield Frame(step * COMMAND_PERIOD_S, rig.status(), rig.truth().base)


if __name__ == "__main__":
    dying = {"damage": {"FR_thigh_joint": {"fault": "dead", "at_s": 10.5}}}
    recovering = {"controller": {"auto_get_up": True, "on_motor_fault": "limp"}, "sim": dying}
    frames = [*take("student", recovering, 10.5, 0.8), *take("limp", {"sim": {"damage": {"RR": "no_leg"}}}, 4)]
    write_film(Path(__file__).with_name("recovery.gif"), frames, scenery.of(SCENE), window_of(None), 440)
