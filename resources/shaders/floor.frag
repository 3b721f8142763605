#version 330 core
in vec3 extra;
in vec2 ground;
out vec4 colour;

// Half-metre tiles that fade into the background at the disc's rim.
void main() {
    vec2 pixels = abs(fract(2.0 * ground - 0.5) - 0.5) / fwidth(2.0 * ground);
    float line = max(1.0 - min(pixels.x, pixels.y), 0.0);
    float fade = max(1.0 - dot(extra.xz, extra.xz), 0.0);
    colour = vec4(vec3(0.086, 0.094, 0.114) + fade * fade * (1.0 + 0.5 * line) * vec3(0.115, 0.128, 0.155), 1.0);
}
