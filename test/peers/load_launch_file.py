"""`load_launch_file.py FILE [NAME:=VALUE ...]` prints what a launch file would start, as JSON.

Run it with `python -I -S`, so that it has only the standard library. No registry has `launch` or `launch_ros`, so
their classes are stand-ins here that only keep their arguments. Any other import fails, as it would under ROS.
"""

import json
import runpy
import sys
from types import ModuleType, SimpleNamespace

_CLASSES = {
    "launch": ["LaunchContext", "LaunchDescription"],
    "launch.actions": ["DeclareLaunchArgument", "ExecuteProcess", "OpaqueFunction", "Shutdown"],
    "launch.events": [],
    "launch.events.process": ["ProcessExited"],
    "launch_ros": [],
    "launch_ros.actions": ["Node"],
    "launch_ros.parameter_descriptions": ["ParameterValue"],
}


class Kept:
    def __init__(self, *given, **named):
        self.given = given
        self.named = named


for module, classes in _CLASSES.items():
    sys.modules[module] = ModuleType(module)
    vars(sys.modules[module]).update({name: type(name, (Kept,), {}) for name in classes})

path, *words = sys.argv[1:]
*declared, opaque = runpy.run_path(path)["generate_launch_description"]().given[0]
values = {each.given[0]: each.named["default_value"] for each in declared}
for name, value in (word.split(":=", 1) for word in words):
    assert name in values, f"{name} is not declared"
    values[name] = value
if missing := [name for name, value in values.items() if value is None]:
    sys.exit(f"missing: {', '.join(missing)}")
actions = opaque.named["function"](SimpleNamespace(launch_configurations=values), *opaque.named["args"])
started = {each.named.get("executable", "go2"): each.named for each in actions}
json.dump({"declared": list(values), **started}, sys.stdout, default=lambda each: getattr(each, "given", [None])[0])
