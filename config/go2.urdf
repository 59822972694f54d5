<robot name="go2">
  <!-- Made by `python -m go2_deploy.robots.urdf go2`. Do not edit. -->
  <material name="shell">
    <color rgba="0.7 0.72 0.76 1" />
  </material>
  <material name="foot">
    <color rgba="0.1 0.1 0.1 1" />
  </material>
  <link name="base_link">
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.3762 0.0935 0.114" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.285 0 0.01" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.05" length="0.09" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.293 0 -0.06" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.047" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="FR_hip">
    <visual>
      <origin xyz="0 -0.08 0" rpy="1.5708 0 0" />
      <geometry>
        <cylinder radius="0.046" length="0.04" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="FR_thigh">
    <visual>
      <origin xyz="0 0 -0.1065" rpy="0 0 0" />
      <geometry>
        <box size="0.034 0.0245 0.213" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="FR_calf">
    <visual>
      <origin xyz="0.01 0 -0.06" rpy="0 -0.2 0" />
      <geometry>
        <cylinder radius="0.013" length="0.12" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.02 0 -0.148" rpy="0 0.05 0" />
      <geometry>
        <cylinder radius="0.011" length="0.065" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.002 0 -0.213" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.022" />
      </geometry>
      <material name="foot" />
    </visual>
  </link>
  <link name="FL_hip">
    <visual>
      <origin xyz="0 0.08 0" rpy="1.5708 0 0" />
      <geometry>
        <cylinder radius="0.046" length="0.04" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="FL_thigh">
    <visual>
      <origin xyz="0 0 -0.1065" rpy="0 0 0" />
      <geometry>
        <box size="0.034 0.0245 0.213" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="FL_calf">
    <visual>
      <origin xyz="0.01 0 -0.06" rpy="0 -0.2 0" />
      <geometry>
        <cylinder radius="0.013" length="0.12" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.02 0 -0.148" rpy="0 0.05 0" />
      <geometry>
        <cylinder radius="0.011" length="0.065" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.002 0 -0.213" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.022" />
      </geometry>
      <material name="foot" />
    </visual>
  </link>
  <link name="RR_hip">
    <visual>
      <origin xyz="0 -0.08 0" rpy="1.5708 0 0" />
      <geometry>
        <cylinder radius="0.046" length="0.04" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="RR_thigh">
    <visual>
      <origin xyz="0 0 -0.1065" rpy="0 0 0" />
      <geometry>
        <box size="0.034 0.0245 0.213" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="RR_calf">
    <visual>
      <origin xyz="0.01 0 -0.06" rpy="0 -0.2 0" />
      <geometry>
        <cylinder radius="0.013" length="0.12" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.02 0 -0.148" rpy="0 0.05 0" />
      <geometry>
        <cylinder radius="0.011" length="0.065" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.002 0 -0.213" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.022" />
      </geometry>
      <material name="foot" />
    </visual>
  </link>
  <link name="RL_hip">
    <visual>
      <origin xyz="0 0.08 0" rpy="1.5708 0 0" />
      <geometry>
        <cylinder radius="0.046" length="0.04" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="RL_thigh">
    <visual>
      <origin xyz="0 0 -0.1065" rpy="0 0 0" />
      <geometry>
        <box size="0.034 0.0245 0.213" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="RL_calf">
    <visual>
      <origin xyz="0.01 0 -0.06" rpy="0 -0.2 0" />
      <geometry>
        <cylinder radius="0.013" length="0.12" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.02 0 -0.148" rpy="0 0.05 0" />
      <geometry>
        <cylinder radius="0.011" length="0.065" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.002 0 -0.213" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.022" />
      </geometry>
      <material name="foot" />
    </visual>
  </link>
  <joint name="FR_hip_joint" type="revolute">
    <parent link="base_link" />
    <child link="FR_hip" />
    <origin xyz="0.1934 -0.0465 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30" />
  </joint>
  <joint name="FR_thigh_joint" type="revolute">
    <parent link="FR_hip" />
    <child link="FR_thigh" />
    <origin xyz="0 -0.0955 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.5708" upper="3.4907" effort="23.7" velocity="30" />
  </joint>
  <joint name="FR_calf_joint" type="revolute">
    <parent link="FR_thigh" />
    <child link="FR_calf" />
    <origin xyz="0 0 -0.213" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.65" />
  </joint>
  <joint name="FL_hip_joint" type="revolute">
    <parent link="base_link" />
    <child link="FL_hip" />
    <origin xyz="0.1934 0.0465 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30" />
  </joint>
  <joint name="FL_thigh_joint" type="revolute">
    <parent link="FL_hip" />
    <child link="FL_thigh" />
    <origin xyz="0 0.0955 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-1.5708" upper="3.4907" effort="23.7" velocity="30" />
  </joint>
  <joint name="FL_calf_joint" type="revolute">
    <parent link="FL_thigh" />
    <child link="FL_calf" />
    <origin xyz="0 0 -0.213" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.65" />
  </joint>
  <joint name="RR_hip_joint" type="revolute">
    <parent link="base_link" />
    <child link="RR_hip" />
    <origin xyz="-0.1934 -0.0465 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30" />
  </joint>
  <joint name="RR_thigh_joint" type="revolute">
    <parent link="RR_hip" />
    <child link="RR_thigh" />
    <origin xyz="0 -0.0955 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.5236" upper="4.5379" effort="23.7" velocity="30" />
  </joint>
  <joint name="RR_calf_joint" type="revolute">
    <parent link="RR_thigh" />
    <child link="RR_calf" />
    <origin xyz="0 0 -0.213" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.65" />
  </joint>
  <joint name="RL_hip_joint" type="revolute">
    <parent link="base_link" />
    <child link="RL_hip" />
    <origin xyz="-0.1934 0.0465 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.0472" upper="1.0472" effort="23.7" velocity="30" />
  </joint>
  <joint name="RL_thigh_joint" type="revolute">
    <parent link="RL_hip" />
    <child link="RL_thigh" />
    <origin xyz="0 0.0955 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.5236" upper="4.5379" effort="23.7" velocity="30" />
  </joint>
  <joint name="RL_calf_joint" type="revolute">
    <parent link="RL_thigh" />
    <child link="RL_calf" />
    <origin xyz="0 0 -0.213" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.7227" upper="-0.83776" effort="45.43" velocity="15.65" />
  </joint>
</robot>
