#version 330 core
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 extra_in;
uniform mat4 V;
uniform mat4 P;
out vec3 extra;    // as given: a colour, a height or a place on the floor
out vec3 normal;   // the same numbers as a direction, seen from the camera
out vec2 ground;

void main() {
    gl_Position = P * (V * vec4(position, 1.0));
    extra = extra_in;
    normal = mat3(V) * extra_in;
    ground = position.xz;
}
