"""The mode services. They have a node and threads of their own, so that a stop never waits behind a stand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.executors import MultiThreadedExecutor
from rclpy.node import Node
from std_srvs.srv import Trigger

from go2_deploy.base.places import parse_start
from go2_deploy.errors import Go2Error
from go2_deploy.ros.parameters import Parameters
from go2_deploy.ros.session import spinning
from go2_deploy.runtime.control.operate import REQUESTS, carry_out, restart_simulation


def _answer(action: Callable[[], str], _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
    try:
        response.success = True
        response.message = action()
    except Go2Error as error:
        response.success = False
        response.message = str(error)
    return response


@contextmanager
def serving(bridge: Node, parameters: Parameters, domain: int) -> Iterator[None]:
    def reset_simulation() -> str:
        pose = parameters["reset_pose"]
        return restart_simulation(domain, parse_start(pose) if pose else None)

    actions: dict[str, Callable[[], str]] = {request.name: partial(carry_out, domain, request) for request in REQUESTS}
    actions["reset_simulation"] = reset_simulation
    node = Node(
        f"{bridge.get_name()}_modes",
        namespace=bridge.get_namespace(),
        use_global_arguments=False,
        start_parameter_services=False,
    )
    for name, action in actions.items():
        node.create_service(
            Trigger,
            bridge.resolve_service_name(name),
            partial(_answer, action),
            callback_group=MutuallyExclusiveCallbackGroup(),
        )
    try:
        with spinning(node, MultiThreadedExecutor(len(actions))):
            yield
    finally:
        node.destroy_node()
