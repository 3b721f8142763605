#version 330 core
in vec3 extra;
out vec4 colour;

void main() {
    colour = vec4(extra, 1.0);
}
