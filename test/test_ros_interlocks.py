"""The stop button, the heartbeat, the latched status and the status line's notes, on real rclpy."""

import itertools
import time

import psutil
import pytest
from support import DOMAIN, alive, awaited, eventually, patient, walking

from go2_deploy import _core
from go2_deploy._core import Limit, Mode, Request
from go2_deploy.base.client import Controller

pytest.importorskip("rclpy")
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, LivelinessPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from std_msgs.msg import Bool, Empty, String

from go2_deploy.ros.messages import LATCHED

STOP = "cmd_emergency_stop"
FORWARD = Twist(linear=Vector3(x=0.25))
EVERY_QOS = [
    QoSProfile(depth=10, reliability=reliability, durability=durability)
    for reliability, durability in itertools.product(
        (ReliabilityPolicy.RELIABLE, ReliabilityPolicy.BEST_EFFORT),
        (DurabilityPolicy.VOLATILE, DurabilityPolicy.TRANSIENT_LOCAL),
    )
]
WITH_HISTORY = EVERY_QOS[1]


class StandIn:
    """In the controller's place. It shows that it holds the stop only when it is told to."""

    def __init__(self):
        self.endpoint = _core.Endpoint(_core.controller_port(DOMAIN))

    def received(self, kind, stop_held=False):
        messages = list(iter(self.endpoint.receive, None))
        self.endpoint.publish(_core.Telemetry(stop_held=stop_held))
        return [each for each in messages if isinstance(each, kind)]

    def presses(self, stop_held=False):
        return [each.pressed for each in self.received(_core.StopButton, stop_held)]


@pytest.fixture
def stand_in():
    controller = StandIn()
    yield controller
    controller.endpoint = None  # a failed test's traceback would keep the port


def test_a_short_press_in_any_qos_is_repeated_until_the_controller_holds_it(spawn, ros, stand_in):
    spawn("bridge", "--policy=blind")
    for qos in EVERY_QOS:
        button = ros.node.create_publisher(Bool, STOP, qos)
        eventually(button.get_subscription_count)
        # Nothing repeats a best-effort message that is sent before the subscriber knows of its publisher.
        tries = itertools.count() if qos.reliability == ReliabilityPolicy.BEST_EFFORT else [0]
        for _ in itertools.islice(tries, 100):
            button.publish(Bool(data=True))
            button.publish(Bool(data=False))
            time.sleep(0.3)
            if stand_in.presses():
                break
        presses = []
        eventually(lambda presses=presses: presses.extend(stand_in.presses()) or len(presses) > 5, qos)
        assert all(presses)
        eventually(lambda: False in stand_in.presses(stop_held=True))
        ros.node.destroy_publisher(button)
        time.sleep(0.3)
        eventually(lambda: time.sleep(0.2) or not stand_in.presses(stop_held=True))
        time.sleep(0.3)  # the stand-in's last word is that it holds the stop, which must not count for the next press


def test_a_publisher_that_matches_only_some_subscriptions_leaves_the_bridge_idle(spawn, ros, stand_in):
    bridge = spawn("bridge", "--policy=blind")
    ros.publish(STOP, Bool(data=True), qos_profile_sensor_data)
    eventually(lambda: ros.publish(STOP, Bool(data=True)) or stand_in.presses())
    thread = psutil.Process(bridge.pid)
    before = thread.num_ctx_switches().voluntary
    time.sleep(1)
    assert thread.num_ctx_switches().voluntary - before < 100


def test_a_new_bridge_goes_by_a_latched_buttons_last_message(spawn, ros, stand_in):
    button = ros.node.create_publisher(Bool, STOP, WITH_HISTORY)
    for pressed in (True, True, False):
        button.publish(Bool(data=pressed))
    bridge = spawn("bridge", "--policy=blind")
    eventually(lambda: button.get_subscription_count() == 4)
    assert button.wait_for_all_acked(Duration(seconds=60))
    time.sleep(1)
    assert not stand_in.presses()
    bridge.stop()
    button.publish(Bool(data=True))
    spawn("bridge", "--policy=blind")
    presses = []
    eventually(lambda: presses.extend(stand_in.presses(stop_held=True)) or len(presses) > 10)
    assert all(presses)


def test_velocities_and_heartbeats_come_through_in_any_qos(spawn, ros, stand_in):
    modes = ros.listen(String, "status/mode", LATCHED)
    bridge = spawn("bridge", "--policy=blind")
    eventually(lambda: modes)
    demanding = QoSProfile(
        depth=1,
        deadline=Duration(seconds=1),
        liveliness=LivelinessPolicy.MANUAL_BY_TOPIC,
        liveliness_lease_duration=Duration(seconds=1),
    )
    for place, qos in enumerate([*EVERY_QOS, demanding]):
        velocities = ros.node.create_publisher(Twist, "cmd_vel", qos)
        command = Twist(linear=Vector3(x=place / 8))

        def passed_on(velocities=velocities, command=command):
            velocities.publish(command)
            return command.linear.x in [each.twist.vx for each in stand_in.received(_core.VelocityCommand)]

        eventually(passed_on)
        ros.node.destroy_publisher(velocities)
    eventually(lambda: ros.publish("cmd_heartbeat", Empty()) or stand_in.received(_core.OperatorHeartbeat))
    eventually(lambda: stand_in.presses() or "/cmd_heartbeat has no effect" in bridge.err)
    eventually(lambda: stand_in.presses() or modes[-1].data == "passive")
    assert modes[0].data == "unknown"
    eventually(lambda: modes[-1].data == "unknown")  # the stand-in has fallen silent


def test_the_status_and_the_stop_button_on_the_whole_stack(spawn, ros):
    stack = spawn("up", "--policy=blind", "--speed=2")
    controller = walking()
    stack.says("walking, nobody publishes /cmd_vel on ROS domain")
    stamped = ros.node.create_publisher(TwistStamped, "cmd_vel_teleop", 1)
    stack.says("walking, a publisher sends TwistStamped on /cmd_vel_teleop, which takes Twist |")
    ros.node.destroy_publisher(stamped)

    topics = [ros.listen(String, f"status/{name}", LATCHED) for name in ("mode", "guard", "limit")]

    def status_becomes(*words):
        eventually(lambda: all(topics) and tuple(each[-1].data for each in topics) == words, words)

    status_becomes("walking", "none", "timed_out")
    assert len(topics[0]) == 1
    ros.drive(controller, FORWARD, lambda _: topics[2][-1].data == "none")
    eventually(lambda: stack.err.splitlines()[-1].startswith("walking |"))

    ros.publish(STOP, Bool(data=True), LATCHED)
    status_becomes("emergency", "operator_stop", "not_walking")
    for service in ("reset", "reset_simulation"):
        done, answer = ros.trigger(service)
        assert not done and "until cmd_emergency_stop is false" in answer
    controller.request(Request.reset)
    controller.request(Request.stand)
    assert awaited(controller).status.mode == Mode.emergency
    ros.publish(STOP, Bool(data=False))
    assert awaited(controller, lambda telemetry: not telemetry.stop_held).status.mode == Mode.emergency
    assert ros.trigger("reset") == (True, "passive")
    status_becomes("passive", "none", "not_walking")

    ros.publish(STOP, Bool(data=True))
    awaited(controller, lambda telemetry: telemetry.stop_held)
    stack.child("bridge").kill()
    assert awaited(controller, lambda telemetry: not telemetry.stop_held).status.mode == Mode.emergency


def test_a_required_heartbeat_gates_navigation_and_its_loss_halts(spawn, ros, tmp_path):
    config = patient(tmp_path / "c.yaml", controller={"heartbeat_timeout_s": 2})
    stack = spawn("up", "--policy=blind", "--speed=2", config=config)
    controller = walking()
    stack.says("walking, cmd_vel is ignored without cmd_heartbeat")

    def ignores_navigation():
        """Sent straight to the controller, so that it surely arrives."""
        began_s = awaited(controller).time_s
        command = _core.VelocityCommand(_core.Twist(0.5))
        later = awaited(controller, lambda telemetry: controller.send(command) or telemetry.time_s > began_s + 1)
        return later.status.command.limit == Limit.timed_out and not later.status.halted

    def drive_with_a_heartbeat(until):
        return ros.drive(controller, FORWARD, lambda command: ros.publish("cmd_heartbeat", Empty()) or until(command))

    assert ignores_navigation()
    drive_with_a_heartbeat(lambda command: command.twist.vx == 0.25)
    ros.drive(controller, FORWARD, lambda command: command.limit == Limit.halted and not command.requested.vx)
    assert drive_with_a_heartbeat(lambda command: command.requested.vx).limit == Limit.halted
    controller.request(Request.resume)
    drive_with_a_heartbeat(lambda command: command.twist.vx == 0.25)

    bridge = stack.child("bridge")
    bridge.kill()
    eventually(lambda: not alive(bridge))
    assert awaited(Controller(DOMAIN), lambda telemetry: telemetry.heartbeat_missing).status.halted
    controller.request(Request.resume)
    assert ignores_navigation()
    by_hand = _core.VelocityCommand(_core.Twist(-0.25), source=_core.Source.teleop)
    awaited(controller, lambda telemetry: controller.send(by_hand) or telemetry.status.command.twist.vx == -0.25)
