uniform sampler2D colour;

void main() {
    float facing = 1.0 + 0.5 * clamp(dot(normal.xy, CRESCENT), -0.6, 0.3) + 0.02 * place.x;
    vec2 bent = (refracted(place) - place) * smoothstep(PUPIL, PUPIL + 1.2, length(place));
    gl_FragColor = vec4(lit * textureLod(colour, gl_TexCoord[0].xy + bent / 14.0, 0.0).rgb * facing, 1.0);
}
