<!-- Two rooms, with a threshold in the door between them. In the larger, stairs and a ramp lead to a platform. -->
<mujoco model="building">
  <default>
    <geom type="box"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 0.05"/>
    <geom name="west" pos="-1.55 1 1" size="0.05 3.1 1"/>
    <geom name="east" pos="7.55 1 1" size="0.05 3.1 1"/>
    <geom name="south" pos="3 -2.05 1" size="4.5 0.05 1"/>
    <geom name="north" pos="3 4.05 1" size="4.5 0.05 1"/>
    <geom name="right of the door" pos="1.7 -1.3 1" size="0.05 0.7 1"/>
    <geom name="left of the door" pos="1.7 2.3 1" size="0.05 1.7 1"/>
    <geom name="threshold" pos="1.7 0 0" size="0.05 0.6 0.04"/>
    <geom name="cupboard" pos="-0.5 3.6 0.6" size="0.8 0.4 0.6"/>

    <geom name="step 1" pos="4.6 0 0" size="0.15 0.8 0.15"/>
    <geom name="step 2" pos="4.9 0 0" size="0.15 0.8 0.3"/>
    <geom name="step 3" pos="5.2 0 0" size="0.15 0.8 0.45"/>
    <geom name="platform" pos="6.425 1.2 0" size="1.075 2 0.6"/>
    <geom name="ramp" pos="4.5453 2.4 0.0163" size="0.9487 0.8 0.2991" euler="0 -18.435 0"/>

    <site name="waypoint_1" pos="6.3 0 0.6"/>
    <site name="waypoint_2" pos="6.3 2.4 0.6"/>
    <site name="waypoint_3" pos="2.8 2.4 0"/>
    <site name="waypoint_4" pos="2.8 0 0"/>
    <site name="goal" pos="0.6 0 0"/>
  </worldbody>
</mujoco>
