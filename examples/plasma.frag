// lanewise run plasma.frag --size 1280,720 --set time=1.5 --out color=out.png
#version 450

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(push_constant) uniform Clock { float time; };

void main() {
    vec2 p = 8.0 * uv;
    float wave = sin(p.x + time) + sin(0.7 * p.y - time) + sin(length(p - 4.0) * 2.0);
    color = vec4(0.5 + 0.5 * cos(wave * 1.5 + vec3(0, 2, 4)), 1);
}
