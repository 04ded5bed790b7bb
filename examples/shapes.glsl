// Distance functions, with no main(). Try: lanewise eval shapes.glsl 'nearest(vec3(0, 2, 0))'
#version 450

struct Hit {
    float gap;
    vec3 towards;
};

// A minimum whose corner is rounded over a width of k.
float smin(float a, float b, float k) {
    float overlap = max(k - abs(a - b), 0.0) / k;
    return min(a, b) - overlap * overlap * k / 4.0;
}

// Of a unit ball that is half sunk in the floor.
Hit nearest(vec3 p) {
    float ball = length(p) - 1.0;
    return Hit(smin(ball, p.y, 0.5), ball < p.y ? -normalize(p) : vec3(0, -1, 0));
}
