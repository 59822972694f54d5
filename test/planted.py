"""Copies of the shipped `blind` with a weakness planted in them."""

import shutil

import yaml

from go2_deploy.base import resources


def term(description, name):
    return next(each for each in description["inputs"][0]["terms"] if each["term"] == name)


def changed_blind(folder, change=lambda _: None):
    shutil.copytree(resources.shipped("policies")["blind"], folder)
    description = yaml.safe_load((folder / "deploy.yaml").read_text())
    change(description)
    (folder / "deploy.yaml").write_text(yaml.safe_dump(description))
    return folder


def twitchy(description):
    """It answers the gyro too strongly, and so shakes with a little delay."""
    term(description, "base_ang_vel").update(scale=1.15)


def sprawled(description):
    """It is so low and long that its knees overheat. With an import's short delay, that does not also make it rock."""
    description["action_delay_s"] = 0.004
    for joint in description["joints"]:
        if "thigh" in joint["name"]:
            joint["default_rad"] += -0.15 if joint["name"][0] == "F" else 0.65
        if "calf" in joint["name"]:
            joint["default_rad"] -= 0.55


def slow(description):
    command = term(description, "velocity_command")
    command.update(trim=None, scale=[0.4 * each for each in command.get("scale", [1])])
