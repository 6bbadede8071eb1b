// The capsule and the implant are clear, but for their edges (the first texture coordinate) and folds. Premultiplied.
void main() {
    vec3 n = normal / max(length(normal), 1e-6);
    float edge = gl_TexCoord[0].x, fold = smoothstep(0.1, 0.7, 1.0 - abs(n.z));
    float lit = 0.5 + 0.5 * sin(2.0 * atan(place.y, place.x + 1e-6) + 0.6);
    float cover = 0.04 + 0.05 * gl_TexCoord[0].y + 0.22 * fold + 0.65 * edge;
    vec3 colour = mix(vec3(0.95, 0.75, 0.55), mix(vec3(0.25, 0.1, 0.07), vec3(1.0, 0.8, 0.55), lit), min(2.0 * edge, 1.0));
    gl_FragColor = vec4(cover * LAMP * colour, cover);
}
