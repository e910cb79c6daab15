<?xml version="1.0" encoding="UTF-8"?>
<!-- For the process of a camera, with Fast DDS: its default shared memory is smaller than a frame.
     This holds two 1080p frames, and three such processes fit in Docker's 64 MiB of /dev/shm.
     No network transport is named here, since that would override ROS_AUTOMATIC_DISCOVERY_RANGE. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_frames</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_frames" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_frames</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
