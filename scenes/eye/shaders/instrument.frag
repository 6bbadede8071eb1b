// The texture coordinates are the material, as instruments.py numbers them, and the place across the width.
void main() {
    vec3 n = normalize(normal);
    float material = gl_TexCoord[0].x, across = gl_TexCoord[0].y;
    float facing = abs(dot(n, vec3(0.1, 0.12, 0.988)));
    // Polished steel shows its surroundings: the lamp above, the dark room, and the lit tissue at its edges.
    float streak = smoothstep(0.86, 0.985, facing) * (0.9 + 0.5 * sin(1.1 * place.x + 1.9 * place.y + 2.0 * sin(0.9 * place.y)));
    vec3 colour = vec3(0.22, 0.2, 0.12) + vec3(0.6, 0.42, 0.26) * smoothstep(0.62, 0.2, abs(n.z)) + streak * vec3(0.85, 0.85, 0.75);
    if (material > 3.5) {
        colour = vec3(0.1, 0.2, 0.2) + 0.3 * streak;
    } else if (material > 2.5) {  // clear plastic about a blue plunger
        vec3 core = mix(vec3(0.1, 0.62, 0.66), vec3(0.66, 0.66, 0.52), smoothstep(0.15, 0.5, abs(across)));
        colour = core * (0.75 + 0.2 * sin(9.0 * across)) + 0.25 * streak;
    } else if (material > 1.5) {  // silicone, through which the steel shows
        colour = mix(0.7 * colour, vec3(0.58, 0.56, 0.4), 0.35 + 0.45 * smoothstep(0.4, 0.7, abs(across)));
    } else if (material > 0.5) {  // a blade, with its bevels
        colour = mix(vec3(0.8, 0.86, 0.76), vec3(0.25, 0.3, 0.24), smoothstep(0.55, 0.75, abs(across + 0.1)));
    }
    gl_FragColor = shown((lit + vec3(0.04, 0.11, 0.08) * (1.0 - min(lit.g, 1.0))) * colour);
}
