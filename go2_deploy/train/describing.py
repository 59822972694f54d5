"""The descriptions of our own policies. Training observes by the same terms that a bundle then states."""

from go2_deploy.base import resources
from go2_deploy.policy import bundle
from go2_deploy.policy.description import Description, Input, Memory, Term
from go2_deploy.train import contract
from go2_deploy.train.contract import Contract, Gait
from go2_deploy.train.stage import ActorKind

_SHIPPED_BLIND = resources.SHIPPED + "blind"


def _terms(policy: Contract, wake_speed: float | None, history: int) -> list[Term]:
    still = {"still_below": contract.STILL_BELOW}
    options: dict[str, dict[str, object]] = {
        "gait_phase": {
            "period_s": policy.gait.period_s,
            "quickening_s_per_m": policy.gait.quickening_s_per_m,
            "wake_speed": wake_speed,
            **still,
        },
        "velocity_command": {"trim": contract.TRIM, **still},
    }
    return [
        Term.model_validate({"term": name, "scale": scale, "history": history} | options.get(name, {}))
        for name, (_, scale) in contract.PROPRIO_TERMS.items()
    ]


def input_names(kind: ActorKind, policy: Contract) -> list[str]:
    """Of our own inputs, those that this kind of actor takes."""
    names = {"student": ["proprio", "map"], "blind": ["history"]}.get(kind, [])
    return names + ["damage"] * policy.knows_damage


def with_inputs(names: list[str], policy: Contract, wake_speed: float | None) -> Description:
    inputs = [
        Input(name="proprio", terms=_terms(policy, wake_speed, 1)),
        Input(name="history", terms=_terms(policy, wake_speed, contract.HISTORY), history_grouping="frame"),
        Input(name="map", terms=[Term(term="map", layout=contract.MAP)]),
        Input(name="damage", terms=[Term.model_validate({"term": each}) for each in contract.DAMAGE_TERMS]),
    ]
    return Description(
        format=1,
        period_s=contract.PERIOD_S,
        action_delay_s=contract.ACTION_DELAY_S,
        joints=policy.own_joints,
        commands=policy.commands(with_map="map" in names).model_copy(
            update={"uneven_speed": policy.uneven_speed if "map" in names else None}
        ),
        inputs=[each for each in inputs if each.name in names],
        action_output="action",
    )


def _in_step(description: Description, policy: Contract) -> bool:
    """Whether the shipped `blind` can take over in mid-stride. That was tried from its own clock and the default."""
    blind = bundle.load_learned(_SHIPPED_BLIND).description
    gait = policy.gait
    usual = Gait()
    clocks = [(term.period_s, term.quickening_s_per_m) for term in blind.inputs[0].terms]
    tried = (gait.period_s, gait.quickening_s_per_m) in [*clocks, (usual.period_s, usual.quickening_s_per_m)]
    return gait.pattern == "trot" and tried and not bundle.unlike_in(description, blind)


def describe(kind: ActorKind, policy: Contract, about: str = "", wake_speed: float | None = None) -> Description:
    description = with_inputs(input_names(kind, policy), policy, wake_speed).model_copy(update={"about": about})
    if kind != "student":
        return description
    memory = [Memory(input="memory_in", output="memory_out")]
    fallback = "blind" if _in_step(description, policy) else None
    return description.model_copy(update={"memory": memory, "fallback": fallback})
