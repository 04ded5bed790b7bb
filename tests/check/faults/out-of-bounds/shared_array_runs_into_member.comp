// args: --out y=-:8 --size 8
// One past the end of the array is the next member.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Y { uint y[]; };
struct Queue { uint items[8]; uint count; };
shared Queue queue;
void main() {
    uint i = gl_LocalInvocationID.x;
    queue.items[i] = i * i;
    if (i == 0) queue.count = 8;
    barrier();
    y[i] = queue.items[queue.count - i];  // faulty, finding: items[
    y[i] = queue.items[queue.count - 1 - i];  // fixed
}
