#version 330 core
in vec3 extra;
out vec4 colour;

// Darkest where the body touches the floor.
void main() {
    float height = max(extra.x, 0.0);
    colour = vec4(mix(vec3(0.06, 0.066, 0.08), vec3(0.175, 0.193, 0.235), height / (height + 0.25)), 1.0);
}
