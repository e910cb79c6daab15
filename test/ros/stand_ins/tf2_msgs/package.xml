<package format="3">
  <name>tf2_msgs</name>
  <version>0.0.0</version>
  <description>A stand-in for tests, with the few messages that the node sends.</description>
  <maintainer email="maintainers@users.noreply.faceperception.example">face_perception maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
