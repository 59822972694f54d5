"""Which files a scene may name. What is read ends up in recordings, so a stranger's scene must not read just any."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from go2_deploy.errors import InputError


def own_folders(source: Path) -> Iterator[Path]:
    """The file's folder, the one above it, as `worlds/` has `models/` beside it, and its ROS package."""
    for folder in dict.fromkeys((source.absolute().parent.resolve(), source.resolve().parent)):
        yield folder
        packages = [each for each in folder.parents if (each / "package.xml").is_file()]
        for above in (folder.parent, *packages[:1]):
            if len(above.parts) > 2 and not Path.home().resolve().is_relative_to(above):
                yield above


def require_near(file: Path, source: Path, also: Iterable[Path] = ()) -> Path:
    """Returns `file`, if it lies in the source's own folders or in these. Links are followed first."""
    if not any(file.resolve().is_relative_to(folder.resolve()) for folder in (*own_folders(source), *also)):
        raise InputError(
            f"{source}: it names {file.resolve()}, which is outside its own folders, and would be copied into "
            "recordings. If you mean that file, put it beside the scene."
        )
    return file
