"""The ROS 2 side. Only this package imports rclpy, and it uses only calls that Humble has."""
