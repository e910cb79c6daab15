# Someone who is here: an enrolled person, or a remembered visitor. Never a picture.
string person_id    # empty for a visitor
string name         # empty for a visitor
string external_id
string visitor_id   # empty for an enrolled person

builtin_interfaces/Time first_seen  # in this visit, by the frames' stamps
builtin_interfaces/Time last_seen
uint32 track_id     # 0 while out of view
string face_id      # as in Face; empty while out of view
bool facing_camera  # false while out of view

bool has_position   # false without camera_info
geometry_msgs/Point position  # as last seen, in metres, in the header's optical frame
