# One face in one frame. Coordinates are zero-based pixels of the whole frame.

uint8 UNKNOWN=0    # matches nobody
uint8 KNOWN=1
uint8 AMBIGUOUS=2  # two people fit, or the name fits another face better
uint8 UNUSABLE=3   # seen too poorly; the reason says how

uint32 track_id    # the same while this face stays in view
uint8 status
string reason      # empty unless UNUSABLE
string person_id   # empty unless KNOWN; it survives a rename
string name        # empty unless KNOWN
float32 confidence # the probability that this is the enrolled person whom it matches best

sensor_msgs/RegionOfInterest box
sensor_msgs/RegionOfInterest eye_pair
Pixel[2] eyes      # left to right, as seen in the upright face
float32 roll_deg   # clockwise on screen is positive

bool has_position  # false without camera_info
geometry_msgs/Point position  # between the eyes, in metres, in the header's optical frame
