// An instrument's mean colour, where it passes while the shutter is open. Premultiplied.
// The texture coordinates are the place across the band, from -1 to 1, and the share of its width that motion adds.
void main() {
    float swept = gl_TexCoord[0].y, inward = (1.0 - abs(gl_TexCoord[0].x)) / 2.0;
    float passing = min(inward, min(swept, 1.0 - swept)) / max(swept, 1e-3);
    float cover = passing * smoothstep(0.02, 0.45, swept) * 0.9;
    gl_FragColor = vec4(cover * lit * (0.16 + 0.35 * beneath(place)), cover);
}
