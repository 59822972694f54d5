#!/usr/bin/env python3
"""Prints unitree_go.hpp: the structs and Cyclone DDS type tables of unitree_go.idl.

Needs Debian's cyclonedds-tools and cyclonedds-dev. The tables carry no XTypes information
(`idlc -t`), because a newer peer's can crash the robot's Cyclone DDS 0.10.
"""

import re
import subprocess
import tempfile
from pathlib import Path

IDL = Path(__file__).with_name("unitree_go.idl").resolve()
TOPICS = {
    "unitree_go": ("LowCmd_", "LowState_", "SportModeState_"),
    "unitree_hg": ("LowCmd_", "LowState_"),
    "unitree_api": ("Request_", "Response_"),
    "sensor_msgs": ("PointCloud2_",),
    "nav_msgs": ("Odometry_",),
    "grid_map_msgs": ("GridMap_",),
}

PREFIXES = {"unitree_hg": "Hg"}
"""The humanoids' messages have the same names as the Go2's."""
DUMP = r"""
#include <stdio.h>
#include "unitree_go.c"
static void dump(const char *name, const dds_topic_descriptor_t *type, size_t words) {
  printf("\ntemplate <>\nstruct TypeTable<%s> {\n", name);
  printf("  static constexpr const char* kName = \"%s\";\n", type->m_typename);
  printf("  static constexpr uint32_t kFlags = %u, kInstructions = %u;\n", type->m_flagset, type->m_nops);
  printf("  static constexpr uint32_t kOps[] = {");
  for (size_t i = 0; i < words; i++) printf("%s0x%x,", i % 10 ? " " : "\n      ", type->m_ops[i]);
  printf("\n  };\n};\n");
}
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        subprocess.run(["idlc", "-t", IDL], cwd=folder, check=True)
        types = {
            PREFIXES.get(package, "") + name: f"{package}_msg_dds__{name}"
            for package, names in TOPICS.items()
            for name in names
        }
        calls = "".join(f'dump("{name}", &{full}_desc, sizeof {full}_ops / 4);' for name, full in types.items())
        (folder / "dump.c").write_text(f"{DUMP}int main(void) {{ {calls} }}")
        subprocess.run(["gcc", "dump.c", "-o", "dump"], cwd=folder, check=True)
        tables = subprocess.check_output([folder / "dump"], text=True)
        header = (folder / "unitree_go.h").read_text()
        header = re.sub(f"({'|'.join(TOPICS)})_msg_dds__", lambda found: PREFIXES.get(found[1], ""), header)
    print("// Made from unitree_go.idl by generate_types.py. Do not edit.")
    print("// clang-format off\n// NOLINTBEGIN\n#pragma once\n\n#include <cstdint>\n\nnamespace go2::sdk2 {\n")
    for name, members in dict(re.findall(r"typedef struct (\w+)\n\{(.*?)\}", header, re.DOTALL)).items():
        print(f"struct {name} {{{members.replace('struct ', '')}}};\n")
    print(f"template <class Message>\nstruct TypeTable;\n{tables}\n}}  // namespace go2::sdk2\n// NOLINTEND")


if __name__ == "__main__":
    main()
