"""JUnit XML: a test suite for each policy, and a test case for each condition."""

import re
from xml.etree import ElementTree

from go2_deploy.evaluation.suites.summary import Row

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _add_suite(root: ElementTree.Element, name: str, cases: list[tuple[str, str | None, str, list[str]]]) -> None:
    """Each case has a name, the tag of its verdict if it is not a pass, a message and details."""
    tags = [tag for _, tag, _, _ in cases]
    counts = {"tests": str(len(cases)), "failures": str(tags.count("failure")), "errors": str(tags.count("error"))}
    suite = ElementTree.SubElement(root, "testsuite", counts, name=name)
    for case_name, tag, message, details in cases:
        case = ElementTree.SubElement(suite, "testcase", name=case_name, classname=name)
        if tag:
            ElementTree.SubElement(case, tag, message=message).text = "\n".join(details)


def junit_xml(results: Row) -> str:
    root = ElementTree.Element("testsuites", name=results["suite"])
    for policy in results["summary"]["by_policy"]:
        cases = [
            (
                row["condition"],
                None if row["met"] else "error" if "error" in row["outcomes"] else "failure",
                f"{row['passed']} of {row['runs']} passed",
                row["failures"],
            )
            for row in results["summary"]["by_condition"]
            if row["policy"] == policy
        ]
        _add_suite(root, f"{results['suite']}.{policy}", cases)
    found = results["regressions"]
    if found is not None:
        _add_suite(
            root,
            f"{results['suite']}.baseline",
            [("no regression", "failure" if found else None, f"{len(found)} regressions", found)],
        )
    ElementTree.indent(root)
    return _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode")) + "\n"
