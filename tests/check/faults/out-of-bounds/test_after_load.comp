// args: --out keys=-:8 --out found=- --groups 1
// The search loads before it tests the index.
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Keys { uint keys[]; };
layout(binding = 1) buffer Result { int found; };
void main() {
    int at = 0;
    while (keys[at] != 7 && at < 8) {  // faulty, finding: keys[
    while (at < 8 && keys[at] != 7) {  // fixed
        ++at;
    }
    found = at;
}
