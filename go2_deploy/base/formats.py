"""The versions of the stored formats, and how an older document becomes a current one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from go2_deploy.base import recipe_upgrades
from go2_deploy.errors import InputError

Document = dict[str, Any]


@dataclass(frozen=True)
class Format:
    """To change a format, append an upgrade, and raise the `format` in its schema. A released upgrade never changes."""

    name: str
    upgrades: Sequence[Callable[[Document], Document]] = ()
    """The first takes a document from version 1 to 2, and so on."""

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def upgraded(self, document: Document, source: Path | str) -> Document:
        """A document that states no version is of the first."""
        stated = str(document.get("format", 1)).removesuffix(".0")
        if not stated.isdecimal() or int(stated) < 1:
            raise InputError(f"{source}: format: expected a version from 1 to {self.version}, not '{stated}'")
        if int(stated) > self.version:
            raise InputError(
                f"{source}: {self.name} format {stated} needs a newer go2_deploy. This one reads up to {self.version}."
            )
        for upgrade in self.upgrades[int(stated) - 1 :]:
            try:
                document = upgrade(document)
            except InputError as error:
                raise InputError(f"{source}: {error}") from None
        return document | {"format": self.version}


SETTINGS = Format("settings", [])
"""Its upgrades get only the keys that a file changes."""
SCENE = Format("scene", [])
SUITE = Format("suite", [])
"""A suite holds terrain and settings, so a change to either needs an upgrade here too."""
RECIPE = Format("recipe", [recipe_upgrades.name_the_tasks])
BUNDLE = Format("bundle", [])
"""A bundle's hash covers its `format`, and the results of users are filed under that hash."""
TRACE = Format("trace", [])
RESULTS = Format("results", [])
CHECKPOINT = Format("checkpoint", [])
"""A key that is only added needs no upgrade, but a value in `train/frozen.py`."""
