// The lamp lights a spot, at whose edge red reaches farthest. Some stray light falls on the rest.
void main() {
    vec2 off_axis = (gl_Vertex.xy - SPOT) / SPOT_RADIUS;
    float square = dot(off_axis, off_axis);
    vec3 spot = smoothstep(0.0, 0.59, vec3(1.2, 1.15, 1.12) - square) * (1.0 - 0.3 * square);
    vec3 light = LAMP * (spot + AMBIENT * (1.0 - spot) / max(0.6 + 0.4 * square, 1.0));
    // Light spreads in tissue, which therefore shades gently, and glows red beyond the spot.
    vec3 glow = vec3(0.08, 0.01, 0.0) * LAMP * max(1.0 - light.g, 0.0) * max(1.35 - 0.55 * square, 0.0);
    lit = light;
    diffuse = light * (0.66 + 0.36 * gl_Normal.z + 0.06 * gl_Normal.x) + glow;
    normal = gl_Normal;
    place = vec2(dot(state[0], gl_Vertex), dot(state[1], gl_Vertex));
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_Position = ftransform();
}
