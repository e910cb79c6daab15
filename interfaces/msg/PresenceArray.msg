# Who is here now.
std_msgs/Header header  # of the latest frame
Presence[] people
