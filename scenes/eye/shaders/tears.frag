// Tears fill the groove between lid and eye, and hide where one ends and the other begins. Premultiplied.
// The texture coordinates are their depth, and how much blood is in them.
void main() {
    float cover = smoothstep(0.0, 1.0, gl_TexCoord[0].x);
    gl_FragColor = vec4(cover * lit * mix(vec3(0.61, 0.48, 0.42), vec3(0.48, 0.26, 0.22), gl_TexCoord[0].y), cover);
}
