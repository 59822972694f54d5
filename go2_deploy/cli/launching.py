"""`go2 launch-needs`, which only the launch files call. They run in ROS's Python, and cannot import this package."""

from go2_deploy.base.resources import CONFIG_DIR
from go2_deploy.base.settings import load_settings
from go2_deploy.cli import options
from go2_deploy.cli.console import print_json


def launch_needs(policy: options.Policy = "student", config: options.Config = None) -> None:
    """Print what the nodes that a launch file starts beside `go2 up` need, as JSON."""
    from go2_deploy.policy.bundle import robot_for
    from go2_deploy.ros.description import urdf
    from go2_deploy.runtime import ros_environment

    print_json(
        {
            "environment": ros_environment.prepare(),
            "robot_description": urdf(robot_for(policy), load_settings(config).sim.payload),
            "rviz_config": str(CONFIG_DIR / "go2.rviz"),
        }
    )
