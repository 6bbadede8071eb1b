// The texture's lower half is the tissue, whose alpha says where it bleeds first. Its upper half is the film of fluid:
// the slope of its surface, and how much of it there is.
uniform sampler2D colour;

void main() {
    vec2 at = gl_TexCoord[0].xy;
    vec4 tissue = textureLod(colour, at, 0.0);
    vec3 film = textureLod(colour, at + vec2(0.0, 0.5), 0.0).rgb;
    // Blood absorbs: a trace of it is pink, and a pool is dark red.
    float blood = max(BLOOD * tissue.a - 0.16, 0.0);
    vec3 seen = tissue.rgb / (1.0 + blood * (vec3(0.35, 2.0, 1.8) + blood * blood * vec3(0.6, 26.0, 19.0)));
    // The film mirrors the lamp where it is level, which changes as it ripples.
    vec2 ripple = abs(fract(0.23 * place.yx + vec2(0.31, 0.43) * TIME) - 0.5) - 0.25;
    vec2 miss = 2.0 * film.rg - 1.0 + 0.5 * ripple;
    float highlight = film.b * (0.5 + FILLED) / (1.0 + pow(dot(miss, miss) / 0.0012, 2.0));
    vec3 carried = vec3(0.11, 0.115, 0.1) * smoothstep(0.42, 0.15, lit.g);  // it carries light far into the shadow
    gl_FragColor = vec4(seen * (diffuse + carried) + highlight * lit, 1.0);
}
