uniform sampler2D colour;

void main() {
    float facing = 1.0 + 0.5 * clamp(dot(normal.xy, REFLEX), -0.6, 0.3) + 0.025 * place.x;
    gl_FragColor = shown(lit * textureLod(colour, gl_TexCoord[0].xy, 0.0).rgb * facing * 1.1);
}
