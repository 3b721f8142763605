#version 330 core
in vec3 normal;
out vec4 colour;

// The lights ride with the camera, so the side in view is always lit.
void main() {
    vec3 n = normalize(normal);
    float key = max(dot(n, vec3(-0.42, 0.60, 0.68)), 0.0);
    float fill = max(dot(n, vec3(0.80, -0.10, 0.59)), 0.0);
    float rim = (1.0 - n.z) * (1.0 - n.z);
    vec3 light = vec3(0.25, 0.27, 0.32) + key * vec3(0.64, 0.60, 0.53) + (0.5 * fill + 0.6 * rim) * vec3(0.16, 0.21, 0.29);
    // A short normal dims the body. Skinning shortens any normal a little, which must not.
    colour = vec4(light * min(2.0 * length(normal), 1.0), 1.0);
}
