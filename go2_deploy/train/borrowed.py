"""Any trainer's bundle as the start of a stage, or as its teacher, and what keeps one from being either."""

import math

from pydantic import Field, InstanceOf

from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import Learned, assemble, load_learned
from go2_deploy.policy.description import Commands, Joint, Term
from go2_deploy.train.contract import PERIOD_S, Contract, Gait, Layers


def _first_term(bundle: Learned, *names: str) -> Term | None:
    return next((term for each in bundle.description.inputs for term in each.terms if term.term in names), None)


class BorrowedContract(Contract):
    """The bundle drives the motors. The inherited keys only shape what the critic and the rewards see."""

    bundle: InstanceOf[Learned] = Field(exclude=True)

    @property
    def clock(self) -> Term | None:
        return _first_term(self.bundle, "gait_phase")

    @property
    def joints(self) -> list[Joint]:
        return self.bundle.description.joints

    @property
    def action_delay_s(self) -> float:
        return self.bundle.description.action_delay_s

    def wake_speed_in(self, of_the_world: float | None) -> float | None:
        return self.clock.wake_speed if self.clock else None

    def commands(self, with_map: bool) -> Commands:
        own = self.bundle.description.commands
        return own if _first_term(self.bundle, "swing_height") else super().commands(with_map)


def _require_runnable(bundle: Learned, use: str) -> None:
    description = bundle.description
    externals = ", ".join(f"'{name}'" for name in description.externals())
    faults = {
        f"it is for the {bundle.robot.title}, and training has only the Go2": not bundle.robot.is_trainable,
        f"nothing in training feeds its external input {externals}": externals,
        f"its period_s is {description.period_s:g}, and training steps every {PERIOD_S:g} s": not math.isclose(
            description.period_s, PERIOD_S
        ),
    }
    for fault, found in faults.items():
        if found:
            raise InputError(f"{bundle.folder}: it cannot {use}, since {fault}")


def load_teacher(name_or_path: str) -> Learned:
    bundle = load_learned(name_or_path)
    _require_runnable(bundle, "teach")
    return bundle


def without_trim(bundle: Learned) -> Learned:
    inputs = [
        each.model_copy(update={"terms": [term.model_copy(update={"trim": None}) for term in each.terms]})
        for each in bundle.description.inputs
    ]
    return assemble(bundle.folder, bundle.description.model_copy(update={"inputs": inputs}), bundle.model)


def contract_of(bundle: Learned, layers: Layers) -> BorrowedContract:
    description = bundle.description
    _require_runnable(bundle, "be trained")
    if description.memory:
        raise InputError(
            f"{bundle.folder}: it cannot be trained, since it is recurrent, with the memory "
            f"'{description.memory[0].input}'. A recipe can still learn from it, with 'teacher_bundle'."
        )
    gait = Gait()
    clock = _first_term(bundle, "gait_phase", "leg_phase")
    if clock:  # so that the critic knows the phase too
        gait = gait.model_copy(update={"period_s": clock.period_s, "quickening_s_per_m": clock.quickening_s_per_m})
    commands = description.commands
    return BorrowedContract(
        bundle=bundle,
        vx=commands.vx,
        vy=commands.vy,
        wz=commands.wz,
        gait=gait,
        layers=layers,
        knows_damage=bundle.spec.knows_damage(),
    )


def borrowed_contract(name_or_path: str, layers: Layers) -> BorrowedContract:
    return contract_of(load_learned(name_or_path), layers)
