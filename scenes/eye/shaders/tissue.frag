#version 120
// Soft tissue: light spreads in it, so it shades gently, and its film of fluid mirrors the lamp.
uniform sampler2D colour;
uniform float wetness;
varying vec3 normal;
varying float lamp;

void main() {
    vec3 n = normalize(normal);
    vec3 albedo = texture2D(colour, gl_TexCoord[0].xy).rgb;
    float facing = max(dot(n, vec3(0.06, 0.1, 0.993)), 0.0);
    float sheen = max(8.0 * facing - 7.0, 0.0);
    float glint = smoothstep(0.997, 1.001, facing + 0.02 * (albedo.g - 0.55));
    gl_FragColor = vec4(lamp * (albedo * (0.4 + 0.62 * facing) + wetness * (0.1 * sheen * sheen + 0.6 * glint * lamp)), 1.0);
}
