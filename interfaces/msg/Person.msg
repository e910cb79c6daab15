string person_id
string name
uint32 samples
