"""A policy tick through the core, against the inference in it."""

from go2_deploy import _core
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for

_TICKS = 3000


def measure(policy: str) -> list[Figure]:
    bundle = load_bundle(policy)
    lineup = lineup_for(bundle, load_settings().for_robot(bundle.robot))
    times = _core.time_policy_ticks(lineup.core(), onnxruntime_library(), _TICKS)
    return [
        Figure("bare ONNX Runtime, with any fallback", times.bare_inference_s * 1e6, "us"),
        Figure("the step that builds the observation", times.observation_s * 1e6, "us"),
        Figure("policy tick", times.policy_tick_s * 1e6, "us"),
        Figure("policy tick / bare", times.policy_tick_s / times.bare_inference_s, at_most=1.2),
        Figure("the estimator's step", times.estimator_s * 1e6, "us", at_most=30),
        Figure("allocations in all the ticks", times.allocations, at_most=0),
    ]
