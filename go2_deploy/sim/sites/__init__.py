"""Users' own buildings and grounds: meshes, scans, Gazebo worlds and recordings."""
