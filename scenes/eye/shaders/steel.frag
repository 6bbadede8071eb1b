#version 120
// Polished steel shows its surroundings: the lamp above, the dark room, and the lit tissue at its edges.
varying vec3 normal;
varying float lamp;

void main() {
    vec3 n = normalize(normal);
    float facing = max(dot(n, vec3(0.1, 0.12, 0.988)), 0.0);
    vec3 room = vec3(0.2, 0.21, 0.19) + vec3(0.3) * smoothstep(0.55, 1.0, facing);
    vec3 tissue = vec3(0.42, 0.3, 0.22) * (1.0 - smoothstep(0.25, 0.6, n.z));
    float streak = smoothstep(0.93, 0.99, facing);
    gl_FragColor = vec4((0.1 + lamp) * (room + tissue) + (0.12 + 0.5 * lamp) * streak, 1.0);
}
