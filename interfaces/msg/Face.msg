# One face in one frame. Coordinates are zero-based pixels of the whole frame.

uint8 UNKNOWN=0    # matches nobody
uint8 KNOWN=1
uint8 AMBIGUOUS=2  # two people fit, or the name fits another face better
uint8 UNUSABLE=3   # seen too poorly; the reason says how

uint32 track_id     # the same while this face stays in view
string face_id      # its id in /humans/faces, and in the frames face_<id> and gaze_<id> on /tf
uint8 status
string reason       # empty unless UNUSABLE
string person_id    # empty unless KNOWN; it survives a rename
string name         # empty unless KNOWN
string external_id  # the known person's outside id, such as a patient number, if they have one
string visitor_id   # of a stranger who is remembered; needs the parameter visitor_memory_s
float32 confidence  # the probability that this is the enrolled person whom it matches best

sensor_msgs/RegionOfInterest box
sensor_msgs/RegionOfInterest eye_pair
Pixel[2] eyes       # left to right, as seen in the upright face
float32 roll_deg    # clockwise on screen is positive
float32 yaw_deg     # of the upright face: positive with the nose towards the image's right
float32 pitch_deg   # positive upwards
bool facing_camera  # the head points at the camera, wherever in the frame it is
string covering     # "mask", "sunglasses" or empty

bool live_known     # false at the start of a track, and in a single image
bool live           # true after a sign of life. False with live_known means a picture

bool has_position   # false without camera_info
geometry_msgs/Point position  # between the eyes, in metres, in the header's optical frame
