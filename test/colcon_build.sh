#!/usr/bin/env bash
# Builds the package with colcon, as docs/nav2.md does, and loads each launch file that it installs in a Python that has
# only the standard library. Run it after `make install`, whose compiled objects it uses again.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-$root/.venv/bin/python}
workspace=$(mktemp -d)
trap 'rm -rf "$workspace"' EXIT
cd "$workspace"

# colcon's own requirement is an older setuptools, but a user's build has ours.
"$python" -m pip --disable-pip-version-check install --quiet --target tools colcon-core colcon-bash colcon-ros
rm -rf tools/setuptools* tools/_distutils_hack tools/pkg_resources
mkdir src
ln -s "$root" src/go2_deploy
printf '[build_ext]\nbuild_temp = %s\n' "$root/build/cmake-$("$python" -c 'import sys; print(sys.implementation.cache_tag)')" >objects.cfg
PATH=$(dirname "$python"):$PATH PYTHONPATH=$PWD/tools${PYTHONPATH:+:$PYTHONPATH} DIST_EXTRA_CONFIG=$PWD/objects.cfg \
  "$python" -m colcon build --paths src/go2_deploy >build.log 2>&1 || { cat build.log; exit 1; }

set +u
# shellcheck source=/dev/null
source install/setup.bash
set -u
for file in "$root"/launch/*.launch.py; do
  installed=install/go2_deploy/share/go2_deploy/launch/${file##*/}
  "$python" -I -S "$root/test/peers/load_launch_file.py" "$installed" interface:=lo confirmed:=true rviz:=true >started.json
  grep -qF "\"$workspace/install/go2_deploy/bin/go2\", \"up\"" started.json
  rviz_config=$(grep -o "$workspace/install/[^\"]*/go2.rviz" started.json)
  test -f "$rviz_config"
  echo "Loaded $installed"
done
