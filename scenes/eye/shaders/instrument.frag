// The texture coordinates are the material, as instruments.py numbers them, and the place across the width.
void main() {
    vec3 n = normalize(normal);
    n *= sign(n.z);
    float material = gl_TexCoord[0].x, across = gl_TexCoord[0].y;
    // Metal shows its surroundings: the lamp where it faces up, then the dark room, and the tissue at its edges.
    float uneven = sin(1.1 * place.x + 1.9 * place.y + 2.0 * sin(0.9 * place.y));
    float stripe = (across - 0.25 * n.y + 0.1 * uneven) / mix(0.55, 0.16, POLISH);
    float level = smoothstep(0.7, 1.0, n.z + 0.06 * uneven);
    // Scratches and drops of fluid break the lamp's streak up.
    float broken = sin(7.0 * place.x + 3.0 * sin(4.3 * place.y)) * sin(6.1 * place.y + 2.0 * uneven);
    float streak = (0.14 + mix(0.45, 1.5, POLISH) * level * (0.75 + 0.3 * broken + 0.35 * uneven));
    streak /= 1.0 + stripe * stripe * stripe * stripe;
    vec3 tissue = beneath(place + 1.5 * n.xy);
    float grazing = smoothstep(0.62, 0.15, n.z);
    vec3 steel = mix(0.18, 0.0, POLISH) + tissue * (0.06 + 0.45 * grazing) + 0.8 * streak;
    // Steel that is not polished is blasted, and glitters.
    vec2 cell = floor(26.0 * place);
    float glitter = fract(sin(dot(cell, vec2(12.9, 78.2))) * 437.5) - 0.5;
    steel *= 1.0 + glitter * mix(0.7, 0.1, POLISH) * smoothstep(0.5, 0.95, n.z);
    vec3 colour = steel * vec3(0.88, 0.87, 0.86);
    if (material > 7.5) {  // a glove
        colour = vec3(0.62, 0.52, 0.38) * (0.35 + 0.65 * n.z) + 0.08 * streak;
    } else if (material > 6.5) {  // a sponge
        colour = vec3(0.76, 0.72, 0.66) * (0.55 + 0.4 * n.z + 0.1 * glitter + 0.04 * broken);
    } else if (material > 5.5) {  // titanium, which anodizing colours
        colour = steel * METAL + 0.3 * smoothstep(0.8, 1.2, streak);
    } else if (material > 4.5) {  // clear plastic about a plunger: it shows the tissue, darkened where it refracts
        float wall = smoothstep(0.55, 0.8, abs(across)) * smoothstep(1.0, 0.85, abs(across));
        colour = mix(beneath(place - 2.5 * n.xy), vec3(0.5), 0.25) * (0.9 - 0.45 * wall + 0.08 * sin(14.0 * across));
        colour = mix(colour, vec3(0.08, 0.3, 0.55), 0.85 * smoothstep(0.36, 0.2, abs(across)) * smoothstep(4.0, 7.5, length(place)));
        colour += 0.5 * smoothstep(0.75, 1.1, streak);
    } else if (material > 3.5) {  // a handle of dark plastic
        colour = vec3(0.12, 0.15, 0.17) + 0.25 * streak;
    } else if (material > 2.5) {  // a needle's hub
        colour = mix(tissue, vec3(0.6, 0.6, 0.58), 0.6) * (0.55 + 0.35 * n.z) + 0.2 * streak;
    } else if (material > 1.5) {  // silicone, through which the steel and the tissue show
        float core = smoothstep(0.62, 0.5, abs(across)), wall = smoothstep(0.78, 1.0, abs(across));
        colour = mix(0.9 * tissue, steel, core) * mix(vec3(1.0), 1.4 * SLEEVE.rgb, 2.0 * SLEEVE.a) + 0.15 * SLEEVE.a * SLEEVE.rgb;
        colour *= 1.0 - 0.45 * wall;
        colour += 0.35 * smoothstep(0.7, 1.1, streak);
    } else if (material > 0.5) {  // a blade: a ground face that flashes when it is level, and dark bevels
        float grinding = 0.025 * sin(70.0 * across + 3.0 * uneven);
        float face = 0.42 + 0.55 * smoothstep(0.1, 0.8, POLISH + 0.25 * sin(0.5 * place.y + 0.3 * place.x)) + grinding + 0.14 * glitter;
        colour = mix(vec3(face), mix(0.12, 0.5, step(0.0, across) * POLISH) + 0.25 * tissue, smoothstep(0.78, 0.88, abs(across + 0.04)));
    }
    gl_FragColor = vec4((lit + 0.08 * (1.0 - min(lit.g, 1.0))) * colour, 1.0);
}
