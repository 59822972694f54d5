<robot name="g1">
  <!-- Made by `python -m go2_deploy.robots.urdf g1`. Do not edit. -->
  <material name="shell">
    <color rgba="0.7 0.72 0.76 1" />
  </material>
  <material name="foot">
    <color rgba="0.1 0.1 0.1 1" />
  </material>
  <link name="base_link">
    <visual>
      <origin xyz="0 0 -0.075" rpy="1.5708 0 0" />
      <geometry>
        <cylinder radius="0.065" length="0.105" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="left_hip_pitch_link" />
  <link name="left_hip_roll_link" />
  <link name="left_hip_yaw_link">
    <visual>
      <origin xyz="-0.0375 0 -0.09" rpy="0 0.37433 0" />
      <geometry>
        <cylinder radius="0.05" length="0.20042" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="left_knee_link">
    <visual>
      <origin xyz="0.005 0 -0.12" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.04" length="0.26" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="left_ankle_pitch_link" />
  <link name="left_ankle_roll_link">
    <visual>
      <origin xyz="0.035 -0.025 -0.027" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.008" length="0.178" />
      </geometry>
      <material name="foot" />
    </visual>
    <visual>
      <origin xyz="0.035 0.025 -0.027" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.008" length="0.178" />
      </geometry>
      <material name="foot" />
    </visual>
  </link>
  <link name="right_hip_pitch_link" />
  <link name="right_hip_roll_link" />
  <link name="right_hip_yaw_link">
    <visual>
      <origin xyz="-0.0375 0 -0.09" rpy="0 0.37433 0" />
      <geometry>
        <cylinder radius="0.05" length="0.20042" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="right_knee_link">
    <visual>
      <origin xyz="0.005 0 -0.12" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.04" length="0.26" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="right_ankle_pitch_link" />
  <link name="right_ankle_roll_link">
    <visual>
      <origin xyz="0.035 -0.025 -0.027" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.008" length="0.178" />
      </geometry>
      <material name="foot" />
    </visual>
    <visual>
      <origin xyz="0.035 0.025 -0.027" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.008" length="0.178" />
      </geometry>
      <material name="foot" />
    </visual>
  </link>
  <link name="waist_yaw_link" />
  <link name="waist_roll_link" />
  <link name="waist_pitch_link">
    <visual>
      <origin xyz="0.005 0 0.16" rpy="3.14159 0 0" />
      <geometry>
        <cylinder radius="0.085" length="0.205" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.01 0 0.4" rpy="3.14159 0 0" />
      <geometry>
        <cylinder radius="0.06" length="0.08" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="left_shoulder_pitch_link" />
  <link name="left_shoulder_roll_link" />
  <link name="left_shoulder_yaw_link">
    <visual>
      <origin xyz="0 0 -0.005" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.032" length="0.162" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="left_elbow_link">
    <visual>
      <origin xyz="0.05 0 -0.01" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.03" length="0.13" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="left_wrist_roll_link" />
  <link name="left_wrist_pitch_link" />
  <link name="left_wrist_yaw_link">
    <visual>
      <origin xyz="0.065 0 0" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.028" length="0.138" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="right_shoulder_pitch_link" />
  <link name="right_shoulder_roll_link" />
  <link name="right_shoulder_yaw_link">
    <visual>
      <origin xyz="0 0 -0.005" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.032" length="0.162" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="right_elbow_link">
    <visual>
      <origin xyz="0.05 0 -0.01" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.03" length="0.13" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="right_wrist_roll_link" />
  <link name="right_wrist_pitch_link" />
  <link name="right_wrist_yaw_link">
    <visual>
      <origin xyz="0.065 0 0" rpy="0 -1.5708 0" />
      <geometry>
        <cylinder radius="0.028" length="0.138" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_hip_pitch_joint" type="revolute">
    <parent link="base_link" />
    <child link="left_hip_pitch_link" />
    <origin xyz="0 0.06445 -0.1027" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.5307" upper="2.8798" effort="88" velocity="32" />
  </joint>
  <joint name="left_hip_roll_joint" type="revolute">
    <parent link="left_hip_pitch_link" />
    <child link="left_hip_roll_link" />
    <origin xyz="0 0.052 -0.03046" rpy="0 -0.1749 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.5236" upper="2.9671" effort="139" velocity="20" />
  </joint>
  <joint name="left_hip_yaw_joint" type="revolute">
    <parent link="left_hip_roll_link" />
    <child link="left_hip_yaw_link" />
    <origin xyz="0.025 0 -0.12412" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2.7576" upper="2.7576" effort="88" velocity="32" />
  </joint>
  <joint name="left_knee_joint" type="revolute">
    <parent link="left_hip_yaw_link" />
    <child link="left_knee_link" />
    <origin xyz="-0.07827 0.00215 -0.17734" rpy="0 0.1749 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.08727" upper="2.8798" effort="139" velocity="20" />
  </joint>
  <joint name="left_ankle_pitch_joint" type="revolute">
    <parent link="left_knee_link" />
    <child link="left_ankle_pitch_link" />
    <origin xyz="0 -9e-05 -0.30001" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.87267" upper="0.5236" effort="50" velocity="37" />
  </joint>
  <joint name="left_ankle_roll_joint" type="revolute">
    <parent link="left_ankle_pitch_link" />
    <child link="left_ankle_roll_link" />
    <origin xyz="0 0 -0.01756" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.2618" upper="0.2618" effort="50" velocity="37" />
  </joint>
  <joint name="right_hip_pitch_joint" type="revolute">
    <parent link="base_link" />
    <child link="right_hip_pitch_link" />
    <origin xyz="0 -0.06445 -0.1027" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.5307" upper="2.8798" effort="88" velocity="32" />
  </joint>
  <joint name="right_hip_roll_joint" type="revolute">
    <parent link="right_hip_pitch_link" />
    <child link="right_hip_roll_link" />
    <origin xyz="0 -0.052 -0.03046" rpy="0 -0.1749 0" />
    <axis xyz="1 0 0" />
    <limit lower="-2.9671" upper="0.5236" effort="139" velocity="20" />
  </joint>
  <joint name="right_hip_yaw_joint" type="revolute">
    <parent link="right_hip_roll_link" />
    <child link="right_hip_yaw_link" />
    <origin xyz="0.025 0 -0.12412" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2.7576" upper="2.7576" effort="88" velocity="32" />
  </joint>
  <joint name="right_knee_joint" type="revolute">
    <parent link="right_hip_yaw_link" />
    <child link="right_knee_link" />
    <origin xyz="-0.07827 -0.00215 -0.17734" rpy="0 0.1749 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.08727" upper="2.8798" effort="139" velocity="20" />
  </joint>
  <joint name="right_ankle_pitch_joint" type="revolute">
    <parent link="right_knee_link" />
    <child link="right_ankle_pitch_link" />
    <origin xyz="0 9e-05 -0.30001" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.87267" upper="0.5236" effort="50" velocity="37" />
  </joint>
  <joint name="right_ankle_roll_joint" type="revolute">
    <parent link="right_ankle_pitch_link" />
    <child link="right_ankle_roll_link" />
    <origin xyz="0 0 -0.01756" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.2618" upper="0.2618" effort="50" velocity="37" />
  </joint>
  <joint name="waist_yaw_joint" type="revolute">
    <parent link="base_link" />
    <child link="waist_yaw_link" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2.618" upper="2.618" effort="88" velocity="32" />
  </joint>
  <joint name="waist_roll_joint" type="revolute">
    <parent link="waist_yaw_link" />
    <child link="waist_roll_link" />
    <origin xyz="-0.00396 0 0.044" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.52" upper="0.52" effort="50" velocity="37" />
  </joint>
  <joint name="waist_pitch_joint" type="revolute">
    <parent link="waist_roll_link" />
    <child link="waist_pitch_link" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.52" upper="0.52" effort="50" velocity="37" />
  </joint>
  <joint name="left_shoulder_pitch_joint" type="revolute">
    <parent link="waist_pitch_link" />
    <child link="left_shoulder_pitch_link" />
    <origin xyz="0.00396 0.10022 0.24778" rpy="0.27931 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37" />
  </joint>
  <joint name="left_shoulder_roll_joint" type="revolute">
    <parent link="left_shoulder_pitch_link" />
    <child link="left_shoulder_roll_link" />
    <origin xyz="0 0.038 -0.01383" rpy="-0.27925 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.5882" upper="2.2515" effort="25" velocity="37" />
  </joint>
  <joint name="left_shoulder_yaw_joint" type="revolute">
    <parent link="left_shoulder_roll_link" />
    <child link="left_shoulder_yaw_link" />
    <origin xyz="0 0.00624 -0.1032" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37" />
  </joint>
  <joint name="left_elbow_joint" type="revolute">
    <parent link="left_shoulder_yaw_link" />
    <child link="left_elbow_link" />
    <origin xyz="0.01578 0 -0.08052" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37" />
  </joint>
  <joint name="left_wrist_roll_joint" type="revolute">
    <parent link="left_elbow_link" />
    <child link="left_wrist_roll_link" />
    <origin xyz="0.1 0.00189 -0.01" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.9722" upper="1.9722" effort="25" velocity="37" />
  </joint>
  <joint name="left_wrist_pitch_joint" type="revolute">
    <parent link="left_wrist_roll_link" />
    <child link="left_wrist_pitch_link" />
    <origin xyz="0.038 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.6144" upper="1.6144" effort="5" velocity="22" />
  </joint>
  <joint name="left_wrist_yaw_joint" type="revolute">
    <parent link="left_wrist_pitch_link" />
    <child link="left_wrist_yaw_link" />
    <origin xyz="0.046 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-1.6144" upper="1.6144" effort="5" velocity="22" />
  </joint>
  <joint name="right_shoulder_pitch_joint" type="revolute">
    <parent link="waist_pitch_link" />
    <child link="right_shoulder_pitch_link" />
    <origin xyz="0.00396 -0.10022 0.24778" rpy="-0.27931 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37" />
  </joint>
  <joint name="right_shoulder_roll_joint" type="revolute">
    <parent link="right_shoulder_pitch_link" />
    <child link="right_shoulder_roll_link" />
    <origin xyz="0 -0.038 -0.01383" rpy="0.27925 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-2.2515" upper="1.5882" effort="25" velocity="37" />
  </joint>
  <joint name="right_shoulder_yaw_joint" type="revolute">
    <parent link="right_shoulder_roll_link" />
    <child link="right_shoulder_yaw_link" />
    <origin xyz="0 -0.00624 -0.1032" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37" />
  </joint>
  <joint name="right_elbow_joint" type="revolute">
    <parent link="right_shoulder_yaw_link" />
    <child link="right_elbow_link" />
    <origin xyz="0.01578 0 -0.08052" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37" />
  </joint>
  <joint name="right_wrist_roll_joint" type="revolute">
    <parent link="right_elbow_link" />
    <child link="right_wrist_roll_link" />
    <origin xyz="0.1 -0.00189 -0.01" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.9722" upper="1.9722" effort="25" velocity="37" />
  </joint>
  <joint name="right_wrist_pitch_joint" type="revolute">
    <parent link="right_wrist_roll_link" />
    <child link="right_wrist_pitch_link" />
    <origin xyz="0.038 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.6144" upper="1.6144" effort="5" velocity="22" />
  </joint>
  <joint name="right_wrist_yaw_joint" type="revolute">
    <parent link="right_wrist_pitch_link" />
    <child link="right_wrist_yaw_link" />
    <origin xyz="0.046 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-1.6144" upper="1.6144" effort="5" velocity="22" />
  </joint>
</robot>
