// The capsule and the implant are clear, but for their edges (the first texture coordinate) and folds. Premultiplied.
void main() {
    vec3 n = normal / max(length(normal), 1e-6);
    float edge = gl_TexCoord[0].x, fold = smoothstep(0.1, 0.7, 1.0 - abs(n.z));
    float shine = pow(0.5 + 0.5 * sin(2.0 * atan(place.y, place.x + 1e-6) + 0.6), 3.0);
    float cover = 0.03 + 0.04 * gl_TexCoord[0].y + 0.25 * fold + 0.65 * edge;
    vec3 rim = mix(vec3(0.13, 0.05, 0.04), vec3(0.85, 0.6, 0.45), shine);
    gl_FragColor = vec4(cover * LAMP * mix(vec3(0.5, 0.33, 0.25), rim, min(2.0 * edge + fold, 1.0)), cover);
}
