# The start or the end of a visit, however many tracks it took.

uint8 ENTERED=0
uint8 LEFT=1  # after presence_hold_s out of view

std_msgs/Header header  # of the latest frame
uint8 event
string person_id   # empty for a visitor
string name        # empty for a visitor
string external_id
string visitor_id  # empty for an enrolled person
uint32 track_id    # 0 if they are out of view
builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
