// A dark rim, a bright ring within it, and the lamp's image. Premultiplied.
void main() {
    vec2 at = gl_TexCoord[0].xy;
    float radius = length(at), inside = smoothstep(1.0, 0.9, radius), over_the_pupil = step(length(place), 5.0);
    float rim = smoothstep(0.62, 0.92, radius), ring = (radius - 0.72) / 0.07;
    vec2 miss = (at - vec2(0.0, 0.08)) / 0.14;
    float shine = mix(0.13, 0.4, over_the_pupil) * (1.0 + 0.7 * at.y) / (1.0 + ring * ring);
    shine += mix(0.6, 1.1, over_the_pupil) / (1.0 + pow(dot(miss, miss), 2.0));
    float cover = mix(0.06 + 0.3 * rim, 0.75 * smoothstep(0.1, 0.4, radius), over_the_pupil * REFLEX);
    gl_FragColor = inside * vec4(lit * (shine + 0.1 * rim * vec3(1.0, 0.6, 0.5)), cover);
}
