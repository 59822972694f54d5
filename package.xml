<?xml version="1.0"?>
<package format="3">
  <name>go2_deploy</name>
  <version>0.1.0</version>
  <description>Deployment stack for learned Unitree Go2 locomotion</description>
  <maintainer email="go2_deploy@example.invalid">go2_deploy maintainers</maintainer>
  <license>Unspecified</license>

  <!-- MuJoCo, ONNX Runtime and the rest need exact versions from pip: see requirements/. -->
  <build_depend>cmake</build_depend>
  <build_depend>eigen</build_depend>
  <build_depend>python3-dev</build_depend>

  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
