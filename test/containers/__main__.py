"""Builds the image's layers. It is no test, since the tests have no network."""

import shutil

from containers.compose import services
from containers.image import LAYERS, Build

build = Build(services()["sim"]["build"], make=True)
build.image()
for stale in set(LAYERS.iterdir()) - build.used:
    shutil.rmtree(stale)
