// A piece of the lens scatters the lamp's light, and bends the red reflex aside at its rim. Premultiplied.
// The texture coordinates are the nearness to the rim, and a number for the piece.
void main() {
    vec3 n = normal / max(length(normal), 1e-6);
    float piece = gl_TexCoord[0].y;
    float fibres = sin(17.0 * n.x + 40.0 * piece + 2.0 * sin(5.0 * place.y)) * sin(9.0 * n.y + 7.0 * place.x);
    float rim = gl_TexCoord[0].x + 0.07 * fibres;
    float dark = smoothstep(0.62, 0.88, rim) * (0.65 + 0.35 * dot(n.xy, CRESCENT) + 0.25 * fibres);
    float cover = min(0.18 + 0.5 * GRADE + 0.1 * fibres + 0.6 * dark, 0.95) * smoothstep(1.0, 0.92, rim);
    vec3 body = mix(vec3(0.45, 0.43, 0.38), vec3(0.42, 0.3, 0.14), GRADE) * (1.15 - 0.55 * REFLEX + 0.3 * n.y);
    gl_FragColor = vec4(cover * LAMP * mix(body, vec3(0.1, 0.06, 0.05), dark * (0.4 + 0.6 * REFLEX)), cover);
}
