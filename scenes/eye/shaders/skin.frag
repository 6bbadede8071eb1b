// Skin, drape and tape. The texture's alpha is their gloss.
uniform sampler2D colour;

void main() {
    vec4 skin = textureLod(colour, gl_TexCoord[0].xy, 0.0);
    gl_FragColor = vec4((skin.rgb + 0.9 * skin.a) * diffuse, 1.0);
}
