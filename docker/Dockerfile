# Jazzy, as the rclpy wheels are, since nodes of the two distributions must not meet. Humble works too.
# So does plain Debian 12 on x86_64, which gets those wheels.
ARG BASE=ros:jazzy-ros-core

FROM ${BASE} AS system
COPY docker/install.sh /tmp/
RUN /tmp/install.sh && rm /tmp/install.sh

FROM system AS build
RUN apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends g++ make python3-dev
ENV PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY requirements requirements
# ROS's own Python dependencies are system packages. Ours, at the locked versions, come before them.
RUN python3 -m venv --system-site-packages /opt/go2 \
  && /opt/go2/bin/pip install --quiet --upgrade pip \
  && /opt/go2/bin/pip install --quiet --ignore-installed -c requirements/lock.txt -r requirements/base.in
RUN [ -n "${ROS_DISTRO:-}" ] || /opt/go2/bin/pip install --quiet -c requirements/lock.txt -r requirements/ros.in
COPY . .
RUN /opt/go2/bin/pip install --quiet --no-deps .
RUN /opt/go2/bin/python -I -c 'from go2_deploy.base.network import LOOPBACK_XML; print(LOOPBACK_XML)' \
  > /opt/go2/cyclonedds-loopback.xml

FROM system
COPY --from=build /opt/go2 /opt/go2
COPY docker/fastdds-loopback.xml docker/check_ros.py /opt/go2/
COPY docker/entrypoint.sh /ros_entrypoint.sh
# The two profiles keep ROS on loopback, so go2 need not, and its way would turn shared memory back on.
# Cyclone's is for /tf, which the wheels cannot send.
ENV PATH=/opt/go2/bin:$PATH GO2_ROS_NETWORK=1 \
  FASTRTPS_DEFAULT_PROFILES_FILE=/opt/go2/fastdds-loopback.xml CYCLONEDDS_URI=/opt/go2/cyclonedds-loopback.xml
USER go2
WORKDIR /home/go2
RUN /ros_entrypoint.sh python /opt/go2/check_ros.py && go2 trial --scene kerb --runs 1
ENTRYPOINT ["/ros_entrypoint.sh"]
CMD ["go2", "demo"]
