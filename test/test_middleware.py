"""ROS stays on this computer and within its own nodes' reach, however its user has set it up."""

import os

import pytest
from support import needs_ros

from go2_deploy.errors import SetupError
from go2_deploy.runtime import cyclone_uri, ros_environment
from go2_deploy.runtime.cyclone_uri import Interface

pytestmark = [needs_ros, pytest.mark.filterwarnings("ignore::go2_deploy.errors.Go2Warning")]


def uri(name, domain="any"):
    """In the form of Unitree's setup.sh and setup_local.sh."""
    chosen = f'<Interfaces>\n  <NetworkInterface name="{name}" priority="default" multicast="default" />\n</Interfaces>'
    return f'<CycloneDDS><Domain Id="{domain}"><General>{chosen}</General></Domain></CycloneDDS>'


WIRED, LOCAL = {"CYCLONEDDS_URI": uri("enp3s0")}, {"CYCLONEDDS_URI": uri("lo")}
ONLY, OPTED_IN = {"ROS_LOCALHOST_ONLY": "1"}, {"GO2_ROS_NETWORK": "1"}
FAST_DDS = {"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp"}
RANGE = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


@pytest.fixture
def prepared(monkeypatch):
    """What is changed in a shell that has Cyclone DDS. A child process, which prepares again, must change no more."""
    monkeypatch.setattr("socket.if_nameindex", lambda: [(1, "lo"), (2, "enp3s0")])

    def prepare(distro, variables, **options):
        given = {"ROS_DISTRO": distro, "ROS_LOCALHOST_ONLY": "0", "RMW_IMPLEMENTATION": "rmw_cyclonedds_cpp"}
        given |= variables
        monkeypatch.setattr("os.environ", dict(given))
        ros_environment.prepare(**options)
        once = dict(os.environ)
        ros_environment.prepare()
        assert os.environ == once
        return {name: once.get(name) for name in {*once, *given} if once.get(name) != given.get(name)}

    return prepare


@pytest.mark.parametrize(
    ("distro", "variables", "changed"),
    [
        ("humble", FAST_DDS | WIRED, ONLY),
        ("humble", LOCAL, {}),
        ("humble", ONLY, {}),
        ("humble", WIRED | OPTED_IN, {}),
        ("jazzy", FAST_DDS | WIRED, RANGE),
        ("jazzy", {}, RANGE),
        ("jazzy", LOCAL, RANGE),
        ("jazzy", LOCAL | ONLY, RANGE),
        ("jazzy", WIRED | OPTED_IN, {}),
    ],
)
def test_what_can_work_is_given_what_it_needs(prepared, distro, variables, changed):
    assert prepared(distro, variables) == changed


@pytest.mark.parametrize(
    ("distro", "variables", "line"),
    [
        ("humble", {}, "`export ROS_LOCALHOST_ONLY=1`"),
        ("humble", WIRED, "`unset CYCLONEDDS_URI; export ROS_LOCALHOST_ONLY=1`.*`export GO2_ROS_NETWORK=1`"),
        ("humble", WIRED | ONLY, "`unset CYCLONEDDS_URI; "),
        ("humble", {"CYCLONEDDS_URI": uri("lo", domain=7)}, "`export ROS_LOCALHOST_ONLY=1`"),
        ("humble", LOCAL | ONLY, "`unset ROS_LOCALHOST_ONLY`"),
        ("humble", LOCAL | ONLY | OPTED_IN, "`unset ROS_LOCALHOST_ONLY`"),
        ("jazzy", {"CYCLONEDDS_URI": uri("enp2s0")}, "'enp2s0', which does not exist.*Did you mean 'enp3s0'"),
    ],
)
def test_what_cannot_is_refused_with_the_line_to_change(prepared, distro, variables, line):
    with pytest.raises(SetupError, match=line):
        prepared(distro, variables)


def test_a_uri_cannot_turn_multicast_back_on(prepared):
    given, added = prepared("jazzy", WIRED)["CYCLONEDDS_URI"].split(",")
    assert given == uri("enp3s0") and "<AllowMulticast>false<" in added


def test_a_run_that_starts_its_own_nodes_is_not_refused(prepared):
    for variables in (WIRED, LOCAL):
        assert prepared("humble", variables, starts_every_node=True) == ONLY | {"CYCLONEDDS_URI": None}
    assert prepared("humble", WIRED | OPTED_IN, starts_every_node=True) == {}


def test_a_uri_is_read_in_each_of_its_forms(tmp_path):
    path = tmp_path / "my dds.xml"
    named = uri("eth0").replace("<CycloneDDS>", '<CycloneDDS xmlns="https://cdds.io/config">')
    path.write_text(f'<?xml version="1.0" encoding="UTF-8" ?>\n<!-- {uri("lo")} -->\n{named}', "utf-8-sig")
    old = "<General><NetworkInterfaceAddress> 127.0.0.1 </NetworkInterfaceAddress></General>"
    assert cyclone_uri.interfaces(f"file://{path}, {old},{path},<Gen><Int></></>", 0) == [
        Interface("eth0"),
        Interface(address="127.0.0.1"),
        Interface("eth0"),
        Interface(),
    ]
