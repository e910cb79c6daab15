# A change in who is in view. Each track arrives once and leaves once.

uint8 ARRIVED=0
uint8 IDENTIFIED=1  # the track has a name that it did not have before
uint8 LEFT=2

std_msgs/Header header  # of the frame that showed it, or of the last one if the camera stopped
uint8 event
uint32 track_id
string person_id  # the track's latest; empty if it has had none
string name
string external_id
