# Jazzy, as the rclpy wheels are, since nodes of the two distributions must not meet. Humble works too.
ARG BASE=ros:jazzy-ros-core

FROM ${BASE} AS build
COPY . /src
RUN /src/docker/install.sh

FROM ${BASE}
COPY docker/install.sh /tmp/
RUN /tmp/install.sh runtime && rm /tmp/install.sh
COPY --from=build /opt/go2 /opt/go2
COPY docker/fastdds-loopback.xml /opt/go2/
# The profile keeps ROS on loopback, so go2 need not, and its way would turn shared memory back on.
ENV PATH=/opt/go2/bin:$PATH FASTRTPS_DEFAULT_PROFILES_FILE=/opt/go2/fastdds-loopback.xml GO2_ROS_NETWORK=1
USER go2
WORKDIR /home/go2
CMD ["go2", "demo"]
