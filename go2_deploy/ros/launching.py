"""What the launch files share. They are thin: `go2 up` does the work."""

import shutil
import sys

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from go2_deploy.base.reading import at_home
from go2_deploy.base.resources import CONFIG_DIR
from go2_deploy.policy.bundle import robot_for
from go2_deploy.recording.ros_messages import urdf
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
}
_LIE_DOWN_S = "15"


def _policies(given: str) -> list[str]:
    """A folder whose own path has a comma in it stays one policy."""
    if not given:
        return [_ARGUMENTS["policy"][0]]
    return [given] if at_home(given).is_dir() else [each.strip() for each in given.split(",")]


def _actions(context: LaunchContext, flags: tuple[str, ...]) -> list[object]:
    given = {name: context.launch_configurations[name] for name in _ARGUMENTS}
    on = {name for name, value in given.items() if value.lower() == "true"}
    # `ros2 launch` runs the system's Python, and only the command knows the one that go2_deploy was installed with.
    go2 = [found] if (found := shutil.which("go2")) else [sys.executable, "-m", "go2_deploy"]
    policies = _policies(given["policy"])
    command = [*go2, "up", *flags, *(f"--policy={each}" for each in policies)]
    command += [
        f"--{name.replace('_', '-')}"
        for name in ("publish_map", "camera", "confirmed", "unchecked", "shadow")
        if name in on
    ]
    command += [
        f"--{name}={given[name]}"
        for name in ("scene", "start", "speed", "namespace", "domain", "interface", "config")
        if given[name]
    ]
    command += ["--ros-args", "--params-file", given["params_file"]] if given["params_file"] else []
    actions = [
        ExecuteProcess(cmd=command, name="go2", output="screen", sigterm_timeout=_LIE_DOWN_S, on_exit=Shutdown())
    ]
    shared = {"namespace": given["namespace"], "remappings": [("/tf", "tf"), ("/tf_static", "tf_static")]}
    clock = {"use_sim_time": bool(given["speed"])}
    if "robot_state_publisher" in on:
        description = {"robot_description": urdf(robot_for(policies[0]))}
        actions.append(
            Node(
                package="robot_state_publisher",
                executable="robot_state_publisher",
                parameters=[description | clock],
                **shared,
            )
        )
    if "rviz" in on:
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(CONFIG_DIR / "go2.rviz")],
                parameters=[clock],
                **shared,
            )
        )
    return actions


def describe(*flags: str, **defaults: str | None) -> LaunchDescription:
    """Runs `go2 up` with `flags`. An argument whose default is None must be given."""
    arguments = [
        DeclareLaunchArgument(name, default_value=defaults.get(name, default), description=text)
        for name, (default, text) in _ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_actions, args=[flags])])
