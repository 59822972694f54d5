"""Builds the C++ extension modules with CMake, and lays the package out for pip and for colcon."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

NAME = "go2_deploy"
ROOT = Path(__file__).resolve().parent


def requirements(name: str) -> list[str]:
    lines = (ROOT / "requirements" / f"{name}.in").read_text().splitlines()
    return [line for line in lines if line and not line.startswith(("#", "-"))]


class BuildWithCMake(build_ext):
    editable_mode = False

    def build_extension(self, ext: Extension) -> None:
        folder, module = Path(self.build_temp).resolve(), Path(self.get_ext_fullpath(ext.name))
        if self.editable_mode:  # kept, so that the next `make install` builds only what changed
            folder = ROOT / "build" / f"cmake-{sys.implementation.cache_tag}"
        options = ["-DCMAKE_BUILD_TYPE=Release", f"-DPython_EXECUTABLE={sys.executable}"]
        subprocess.run(["cmake", "-S", str(ROOT / "controller_cpp"), "-B", str(folder), *options], check=True)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(min(os.cpu_count() or 1, 8)))
        subprocess.run(["cmake", "--build", str(folder), "--parallel", jobs], check=True)
        module.parent.mkdir(parents=True, exist_ok=True)
        module.unlink(missing_ok=True)  # a running process may have the old one mapped
        shutil.copy(folder / module.name, module)


class BuildWithConfig(build_py):
    def run(self) -> None:
        super().run()
        if not getattr(self, "editable_mode", False):
            shutil.copytree(ROOT / "config", Path(self.build_lib) / NAME / "config", dirs_exist_ok=True)


setup(
    name=NAME,
    version="0.1.0",
    description="Deployment stack for learned Unitree Go2 locomotion",
    python_requires=">=3.10,<3.14",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["py.typed", "*.html", "static/*"]},
    ext_modules=[Extension(f"{NAME}._core", []), Extension(f"{NAME}.sim._sim", [])],
    cmdclass={"build_ext": BuildWithCMake, "build_py": BuildWithConfig},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", [f"launch/{path.name}" for path in ROOT.glob("launch/*.py")]),
    ],
    install_requires=requirements("base"),
    extras_require={extra: requirements(extra) for extra in ("ros", "train", "cluster", "gym", "physx")}
    | {"warp": requirements("train") + requirements("warp")},
    entry_points={"console_scripts": ["go2 = go2_deploy.cli.main:main"]},
)
