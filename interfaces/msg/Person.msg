# Someone who is enrolled.
string person_id
string name
uint32 samples
string external_id  # such as a patient number; may be empty
string expires      # when they will be forgotten, in ISO 8601; empty means never
