cmake_minimum_required(VERSION 3.8)
project(face_perception_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Face.msg
  msg/FaceArray.msg
  msg/FaceCrop.msg
  msg/FaceCropArray.msg
  msg/FaceEvent.msg
  msg/Person.msg
  msg/Pixel.msg
  msg/Presence.msg
  msg/PresenceArray.msg
  msg/PresenceEvent.msg
  srv/EnrollPhotos.srv
  srv/Forget.srv
  srv/Identify.srv
  srv/ListPeople.srv
  srv/Rename.srv
  action/Enroll.action
  DEPENDENCIES builtin_interfaces geometry_msgs sensor_msgs std_msgs
)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
