"""What the launch files share. They are thin: `go2 up` does the work.

`ros2 launch` runs ROS's own Python, so import only the standard library, `launch` and `launch_ros` here.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

_ARGUMENTS = {
    "policy": ("student", "A shipped policy's name, or a bundle's folder; several with commas between"),
    "scene": ("", "A shipped scene's name, or a file"),
    "start": ("", "Where the robot starts, as X,Y[,YAW[,Z]]"),
    "speed": ("", "Run on simulated time, this many times as fast as real time, or max"),
    "camera": ("false", "Publish a simulated front camera"),
    "namespace": ("", "The namespace of all topics and services"),
    "domain": ("", "SDK2's DDS domain; each robot needs its own"),
    "interface": ("", "SDK2's network interface"),
    "config": ("", "Settings that differ from the defaults"),
    "params_file": ("", "ROS parameters for the bridge"),
    "publish_map": ("false", "Publish the scene as a map, and map -> odom"),
    "confirmed": ("false", "On hardware: you have seen that the robot is clear, and it may be taken over"),
    "unchecked": ("false", "On hardware: run a policy that has not passed its check"),
    "shadow": ("false", "On hardware: run the policy, and send nothing"),
    "robot_state_publisher": ("true", "Publish the legs' transforms"),
    "rviz": ("false", "Start RViz"),
    "rviz_frame": ("", "RViz's fixed frame. It is odom, or map with publish_map"),
}
_SWITCHES = ("publish_map", "camera", "confirmed", "unchecked", "shadow")
_VALUES = ("scene", "start", "speed", "namespace", "domain", "interface", "config")
_ENDS_WITH_US = ("setpriv", "--pdeathsig=TERM")
"""`ros2 launch` passes no SIGTERM on, and would leave the robot walking."""
_NEVER_S = "86400"
"""`go2 up` ends by itself, and a SIGTERM from us would sink a real robot that is still balancing on stairs."""


def _is_on(given: dict[str, str], name: str) -> bool:
    """By launch's own words for true and false. A misspelt `shadow` must not pass for false."""
    word = given[name].lower()
    if word not in ("true", "1", "false", "0"):
        raise ValueError(f"{name}:={given[name]} is neither true nor false")
    return word in ("true", "1")


def _policies(given: str) -> list[str]:
    """A folder whose own path has a comma in it stays one policy."""
    if not given:
        return [_ARGUMENTS["policy"][0]]
    if Path(os.path.expanduser(given)).is_dir():  # noqa: PTH111, since pathlib's raises for an unknown user
        return [given]
    return [each.strip() for each in given.split(",")]


def _go2() -> str:
    found = shutil.which("go2")
    if not found:
        raise FileNotFoundError("The command go2 is not on the path. Source the workspace's install/setup.bash.")
    return found


def _up(given: dict[str, str], flags: tuple[str, ...]) -> list[str]:
    command = [*_ENDS_WITH_US, _go2(), "up", *flags]
    command += [f"--policy={each}" for each in _policies(given["policy"])]
    command += [f"--{name.replace('_', '-')}" for name in _SWITCHES if _is_on(given, name)]
    command += [f"--{name}={given[name]}" for name in _VALUES if given[name]]
    if given["params_file"]:
        command += ["--ros-args", "--params-file", str(Path(given["params_file"]).expanduser())]
    return command


def _nodes(given: dict[str, str], users_prefix: str) -> list[Node]:
    command = [_go2(), "launch-needs", f"--policy={_policies(given['policy'])[0]}"]
    if given["config"]:
        command.append(f"--config={given['config']}")
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode:
        raise RuntimeError(answer.stderr.strip())
    needs = json.loads(answer.stdout)
    clock = {"use_sim_time": bool(given["speed"])}
    shared = {
        "namespace": given["namespace"],
        "remappings": [("/tf", "tf"), ("/tf_static", "tf_static")],
        "additional_env": needs["environment"],
        "prefix": " ".join([*_ENDS_WITH_US, users_prefix]),
    }
    nodes = []
    if _is_on(given, "robot_state_publisher"):
        description = {"robot_description": ParameterValue(needs["robot_description"], value_type=str)}
        name = "robot_state_publisher"
        nodes.append(Node(package=name, executable=name, parameters=[description | clock], **shared))
    if _is_on(given, "rviz"):
        frame = given["rviz_frame"] or ("map" if _is_on(given, "publish_map") else "odom")
        arguments = ["-d", needs["rviz_config"], "-f", frame]
        nodes.append(Node(package="rviz2", executable="rviz2", arguments=arguments, parameters=[clock], **shared))
    return nodes


def _end(exited: ProcessExited, context: LaunchContext) -> list[Shutdown]:
    """Only an exception gives `ros2 launch` an exit status other than 0."""
    if context.is_shutdown:
        return []
    if exited.returncode:
        raise RuntimeError(f"go2 up ended with exit status {exited.returncode}")
    return [Shutdown()]


def _actions(context: LaunchContext, flags: tuple[str, ...]) -> list[ExecuteProcess]:
    given = {name: context.launch_configurations[name] for name in _ARGUMENTS}
    up = ExecuteProcess(cmd=_up(given, flags), name="go2", output="screen", sigterm_timeout=_NEVER_S, on_exit=_end)
    # The nodes come first, so that a package that is missing ends the launch before the robot is taken over.
    return [*_nodes(given, context.launch_configurations.get("launch-prefix", "")), up]


def describe(*flags: str, **defaults: str | None) -> LaunchDescription:
    """Runs `go2 up` with `flags`. An argument whose default is None must be given."""
    arguments = [
        DeclareLaunchArgument(name, default_value=defaults.get(name, default), description=text)
        for name, (default, text) in _ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_actions, args=[flags])])
