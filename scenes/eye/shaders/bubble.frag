// A dark rim, a bright ring within it, and the lamp's two images. Premultiplied.
void main() {
    vec2 at = gl_TexCoord[0].xy;
    float radius = length(at), inside = smoothstep(1.0, 0.9, radius);
    float rim = smoothstep(0.62, 0.92, radius), ring = (radius - 0.7) / 0.08;
    vec2 miss = vec2(abs(at.x) - 0.14, at.y - 0.08) / 0.13;
    float shine = 0.3 * (1.0 + 0.7 * at.y) / (1.0 + ring * ring) + 1.2 / (1.0 + pow(dot(miss, miss), 2.0));
    gl_FragColor = inside * vec4(lit * (shine + 0.1 * rim * vec3(1.0, 0.6, 0.4)), 0.08 + 0.5 * rim);
}
