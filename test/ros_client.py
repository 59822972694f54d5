"""An ordinary rclpy node, as a user would write one."""

import threading
from collections import defaultdict

from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from std_srvs.srv import Trigger
from support import PATIENCE_S, awaited, eventually


class Client:
    def __init__(self, node):
        self.node, self.heard, self._publishers = node, defaultdict(list), {}
        self._executor, self._done = SingleThreadedExecutor(), threading.Event()
        self._executor.add_node(node)
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def _spin(self):
        while not self._done.is_set():
            self._executor.spin_once(0.1)

    def close(self):
        self._done.set()
        self._thread.join()

    def listen(self, kind, topic, qos=50):
        self.node.create_subscription(kind, topic, self.heard[topic].append, qos)
        return self.heard[topic]

    def publish(self, topic, message, qos=1):
        if (key := (topic, type(message))) not in self._publishers:
            self._publishers[key] = self.node.create_publisher(type(message), topic, qos)
        self._publishers[key].publish(message)

    def drive(self, controller, message, until, topic="cmd_vel", qos=1):
        """Publishes at each of the controller's reports, until its command meets `until`."""
        return awaited(
            controller, lambda t: self.publish(topic, message, qos) or until(t.status.command)
        ).status.command

    def ask(self, kind, name, request):
        service = self.node.create_client(kind, name)
        assert service.wait_for_service(PATIENCE_S)
        future = service.call_async(request)
        eventually(future.done, name)
        self.node.destroy_client(service)
        return future.result()

    def trigger(self, name):
        answer = self.ask(Trigger, name, Trigger.Request())
        return answer.success, answer.message

    def set(self, name, value):
        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        return self.ask(SetParameters, "go2_bridge/set_parameters", request).results[0]

    def get(self, name):
        return parameter_value_to_python(
            self.ask(GetParameters, "go2_bridge/get_parameters", GetParameters.Request(names=[name])).values[0]
        )
