uniform sampler2D colour;

void main() {
    float facing = 1.0 + 0.5 * clamp(dot(normal.xy, CRESCENT), -0.6, 0.3) + 0.02 * place.x;
    vec2 bent = (refracted(place) - place) * smoothstep(PUPIL, PUPIL + 1.2, length(place));
    vec3 seen = textureLod(colour, gl_TexCoord[0].xy + bent / 14.0, 0.0).rgb * facing;
    // Where it is torn it frays, lets the red reflex through, and bleeds.
    float strands = sin(37.0 * atan(place.y, place.x) + 3.0 * sin(5.0 * place.x));
    float torn = TORN_IRIS.z * smoothstep(2.2, 0.7, length(place - TORN_IRIS.xy) + 0.15 * strands);
    gl_FragColor = vec4(lit * mix(seen, vec3(0.42, 0.07, 0.05) * (1.0 + 0.4 * strands), 0.85 * torn), 1.0);
}
