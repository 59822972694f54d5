"""Carries out a Dockerfile's steps. As in Docker, each leaves a layer, which is kept for as long as its inputs are."""

import fnmatch
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from string import Template

from containers import base

LAYERS = Path(__file__).resolve().parents[2] / "build/image"
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class NotBuilt(Exception):
    pass


@dataclass(frozen=True)
class Image:
    layers: tuple = ()
    environment: dict = field(default_factory=lambda: {"PATH": _PATH})
    user: str = "root"
    folder: str = "/"
    entrypoint: tuple = ()
    command: tuple = ()

    def lower(self):
        return [word for layer in self.layers for word in ("--overlay-src", str(layer))]

    def account(self):
        """The user's id, group and home. As in Docker, `UID:GID` need not be in /etc/passwd."""
        user, _, group = self.user.partition(":")
        passwd = next(path for layer in reversed(self.layers) if (path := layer / "etc/passwd").exists())
        for name, _, uid, gid, _, home, _ in (line.split(":") for line in passwd.read_text().splitlines()):
            if user in (name, uid):
                return uid, group or gid, home
        return str(int(user)), group or "0", "/"

    def as_user(self, *command):
        """The command line that runs `command` in this root, with no variable but the image's."""
        uid, gid, home = self.account()
        variables = [f"{name}={value}" for name, value in ({"HOME": home} | self.environment).items()]
        return ["/usr/bin/setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups", "env", *variables, *command]

    def sandbox(self, *root):
        """Bubblewrap, for processes and files of their own. `root` says where writes go."""
        own = ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--die-with-parent", "--clearenv"]
        system = ["--proc", "/proc", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm", "--tmpfs", "/run"]
        return ["bwrap", *own, *self.lower(), *root, "/", *system, "--chdir", self.folder]


def instructions(dockerfile):
    text = re.sub(r"(?m)^\s*#.*\n", "", dockerfile.read_text()).replace("\\\n", "")
    return [line.split(maxsplit=1) for line in text.splitlines() if line.strip()]


def _ignored(path, patterns):
    def matches(pattern):
        if pattern.startswith("**/"):
            return fnmatch.fnmatch(path.name, pattern.removeprefix("**/"))
        return (PurePosixPath("/") / path).match(f"/{pattern}")

    return any(map(matches, patterns))


def _sent(context, patterns, folder=Path()):
    """The files that .dockerignore leaves."""
    for name in sorted(each.name for each in (context / folder).iterdir()):
        path = folder / name
        if not _ignored(path, patterns):
            yield from _sent(context, patterns, path) if (context / path).is_dir() else [path]


class Build:
    """With `make=False` it only finds the layers, and raises `NotBuilt` if one is missing."""

    def __init__(self, section, make):
        assert section.keys() <= {"context", "dockerfile", "args"}, section
        self._context = Path(section["context"])
        self._dockerfile = self._context / section["dockerfile"]
        self._given = section.get("args", {})
        self._make = make
        self.used = set()
        patterns = (self._context / ".dockerignore").read_text().split()
        assert not any(each.startswith("!") for each in patterns)
        self._files = list(_sent(self._context, patterns))

    def _layer(self, image, inputs, fill):
        name = hashlib.sha256(repr((image, inputs)).encode()).hexdigest()[:16]
        layer = LAYERS / name
        if not layer.exists():
            if not self._make:
                raise NotBuilt(inputs[0])
            print(inputs[0], flush=True)
            shutil.rmtree(LAYERS / "new", ignore_errors=True)
            (LAYERS / "new/upper").mkdir(parents=True)
            (LAYERS / "new/work").mkdir()
            fill(LAYERS / "new/upper")
            (LAYERS / "new/upper").rename(layer)
        self.used.add(layer)
        return replace(image, layers=(*image.layers, layer))

    def _execute(self, image, upper, flags, command):
        sandbox = image.sandbox("--overlay", upper, upper.with_name("work"))
        subprocess.run([*sandbox, *flags, *image.as_user(*command)], check=True, stdin=subprocess.DEVNULL)

    def _run(self, image, line):
        def fill(upper):
            self._execute(image, upper, base.registry_flags(), ["/bin/sh", "-c", line])

        return self._layer(image, [f"RUN {line}"], fill)

    def _copy_in(self, image, upper, mount, source, target):
        """Docker's copies belong to root, whoever the user is."""
        script = 'mkdir -p "$(dirname "$2")" && cp --archive --no-target-directory "$1" "$2"'
        self._execute(replace(image, user="root"), upper, mount, ["sh", "-c", script, "-", source, target])

    def _copy_stage(self, image, stage, source, target):
        def fill(upper):
            self._copy_in(image, upper, [*stage.lower(), "--tmp-overlay", "/run/from"], f"/run/from/{source}", target)

        return self._layer(image, [f"COPY {source} {target}", stage], fill)

    def _copy_files(self, image, source, target):
        paths = [path for path in self._files if path.is_relative_to(source)]
        assert paths, f"{source} is not in the build's context"
        if paths == [Path(source)] and target.endswith("/"):
            target += Path(source).name
        files = [self._context / path for path in paths]
        contents = [(hashlib.sha256(file.read_bytes()).hexdigest(), os.access(file, os.X_OK)) for file in files]

        def fill(upper):
            sent = upper.with_name("sent")
            for path in paths:
                (sent / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._context / path, sent / path)
            self._copy_in(image, upper, ["--ro-bind", sent, "/run/from"], f"/run/from/{source}", target)

        return self._layer(image, [f"COPY {source} {target}", paths, contents], fill)

    def _step(self, image, stages, keyword, rest):
        match keyword, shlex.split(rest):
            case "RUN", _:
                return self._run(image, rest)
            case "COPY", [stage, source, target] if stage.startswith("--from="):
                return self._copy_stage(image, stages[stage.removeprefix("--from=")], source, target)
            case "COPY", [*sources, target]:
                for source in sources:
                    image = self._copy_files(image, source, target)
                return image
            case "ENV", pairs:
                added = dict(Template(pair).substitute(image.environment).split("=", 1) for pair in pairs)
                return replace(image, environment=image.environment | added)
            case "WORKDIR", [folder]:
                return replace(self._run(image, f"mkdir -p {folder}"), folder=folder)
            case "USER", [user]:
                return replace(image, user=user)
            case "ENTRYPOINT", _:
                return replace(image, entrypoint=tuple(json.loads(rest)))
            case "CMD", _:
                return replace(image, command=tuple(json.loads(rest)))
        raise NotImplementedError(f"{keyword} {rest}")

    def image(self):
        stages = {base.BASE: self._layer(Image(), [f"FROM {base.BASE}"], base.bootstrap)}
        arguments = {}
        stage = None
        for keyword, rest in instructions(self._dockerfile):
            if keyword == "ARG" and stage is None:
                name, default = rest.split("=", 1)
                arguments[name] = self._given.get(name, default)
            elif keyword == "FROM":
                parent, _, stage = Template(rest).substitute(arguments).partition(" AS ")
                stages[stage] = stages[parent]
            else:
                stages[stage] = self._step(stages[stage], stages, keyword, rest)
        return stages[stage]
