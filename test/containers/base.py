"""A bare Debian root in place of `debian:12`, and what a build step needs to reach this computer's own registries."""

import os
import shlex
import subprocess
import sys

BASE = "debian:12"
_SUITE = "bookworm"
_APT_OPTIONS = ("Acquire::http", "Acquire::https", "Acquire::Check-Date", "Acquire::Check-Valid-Until")
_PIP_OPTIONS = ("index-url", "proxy", "trusted-host", "cert")


def _lines(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def bootstrap(folder):
    line = "deb $(REPO_URI) $(RELEASE) $(COMPONENT)"
    sources = _lines("apt-get", "indextargets", "--format", line, "Origin: Debian", "Identifier: Packages")
    assert sources, "apt knows no source of Debian's packages. Run `apt-get update`, on Debian 12."
    options = [f"--aptopt={each}" for each in _lines("apt-config", "dump", *_APT_OPTIONS)]
    options += ["--variant=minbase", "--dpkgopt=force-unsafe-io", "--quiet"]
    subprocess.run(["mmdebstrap", *options, _SUITE, folder, *dict.fromkeys(sources)], check=True)


def registry_flags():
    """For bubblewrap. They leave nothing in the image."""
    variables = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    for line in _lines(sys.executable, "-m", "pip", "config", "list"):
        key, value = line.split("=", 1)
        option = key.rpartition(".")[2]
        if option in _PIP_OPTIONS:
            # The variables come first in the list, and outrank the files.
            variables.setdefault(f"PIP_{option.upper().replace('-', '_')}", shlex.split(value)[0])
    flags = ["--ro-bind", "/etc/resolv.conf", "/etc/resolv.conf", "--ro-bind", "/etc/hosts", "/etc/hosts"]
    if "PIP_CERT" in variables:
        flags += ["--ro-bind", variables["PIP_CERT"], "/run/pip.crt"]
        variables["PIP_CERT"] = "/run/pip.crt"
    return flags + [word for pair in variables.items() for word in ("--setenv", *pair)]
