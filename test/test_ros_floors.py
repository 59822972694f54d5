"""The bridge in a building of several floors, on real rclpy."""

import pytest
from support import DOMAIN, eventually, patient, walking

pytest.importorskip("rclpy")
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import String

from go2_deploy.ros import tf_on_dds
from go2_deploy.ros.messages import LATCHED


def test_the_map_follows_the_robots_floor_and_the_payload_has_its_frame(go2, spawn, ros, tmp_path):
    laden = patient(tmp_path / "laden.yaml", sim={"payload": {"mass_kg": 1}})
    spawn("up", "--scene=storeys", "--policy=blind", "--publish-map", config=laden)
    maps = ros.listen(OccupancyGrid, "map", LATCHED)
    descriptions = ros.listen(String, "robot_description", LATCHED)
    fixed = tf_on_dds.participant(ros.node.context.get_domain_id()).reader("/tf_static", latched=True)
    walking()
    eventually(lambda: maps and descriptions)
    assert go2("mode", "reset-simulation", "--start=1,0,0,6.12", f"--domain={DOMAIN}").status == 0
    eventually(lambda: len(maps) > 1)
    assert [each.info.origin.position.z for each in maps] == pytest.approx([0, 6.12])
    assert maps[0].data != maps[1].data
    assert '<link name="payload">' in descriptions[0].data
    assert "payload" in [edge.child_frame_id for sample in fixed.take(9) for edge in sample.transforms]
