// The texture's alpha says where it bleeds first.
uniform sampler2D colour;

void main() {
    vec4 tissue = textureLod(colour, gl_TexCoord[0].xy, 0.0);
    float blood = min(BLOOD * tissue.a * (0.3 + tissue.a), 0.9);
    gl_FragColor = shown(mix(tissue.rgb, vec3(0.72, 0.1, 0.06), blood) * diffuse);
}
