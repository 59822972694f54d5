"""The twin as settings for `--config`."""

import textwrap
from typing import Any

from go2_deploy.evaluation.identification.summary import doubts
from go2_deploy.evaluation.identification.twin import DELAY, JOINT_QUANTITIES, Quantity


def settings_text(summary: dict[str, Any]) -> str:
    """Written by hand, since a YAML library cannot write the comments."""
    doubted = doubts(summary)

    def line(joint: str | None, quantity: Quantity, value: float) -> str:
        doubt = doubted.get((joint, quantity.key))
        if doubt:
            return f"# {quantity.key} keeps its default, since the log cannot determine it: {doubt}"
        return f"{quantity.key}: {value:.5f}  # {quantity.unit}"

    def comment(text: str, indent: str = "") -> list[str]:
        return textwrap.wrap(text, 118, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")

    sections = []
    for joint, values in summary["joints"].items():
        # A key with only comments under it would be null.
        known = any((joint, key) not in doubted for key in values)
        sections += [f"    {joint}:{'' if known else ' {}'}"]
        sections += [f"      {line(joint, quantity, values[quantity.key])}" for quantity in JOINT_QUANTITIES]
    lines = [
        *comment(f"One robot's twin, fitted to {summary['log']['path']!a}. Use it with --config."),
        *(each for warning in summary["warnings"] for each in comment(warning)),
        "format: 1",
        "sim:",
        "  motors: measured",
        *comment("The delay and the joints' values were fitted together, and hold only together.", "  "),
        f"  {line(None, DELAY, summary[DELAY.key])}",
        "  joints:",
        *sections,
    ]
    return "\n".join(lines) + "\n"
