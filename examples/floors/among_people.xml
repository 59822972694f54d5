<!-- Nav2's behaviour tree for one floor. Nav2's own spins on the spot when it is stuck, which would hit a person. -->
<root BTCPP_format="4" main_tree_to_execute="AmongPeople">
  <BehaviorTree ID="AmongPeople">
    <RecoveryNode number_of_retries="8">
      <PipelineSequence>
        <RateController hz="2.0">
          <ComputePathToPose goal="{goal}" path="{path}" planner_id="GridBased"/>
        </RateController>
        <FollowPath path="{path}" controller_id="AmongPeople"/>
      </PipelineSequence>
      <RoundRobin>
        <!-- First it lets people pass. If it forgot them at once, it would go to and fro between two doors. -->
        <Sequence>
          <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          <Wait wait_duration="3"/>
        </Sequence>
        <Sequence>
          <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"/>
          <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
          <Wait wait_duration="1"/>
        </Sequence>
      </RoundRobin>
    </RecoveryNode>
  </BehaviorTree>
</root>
