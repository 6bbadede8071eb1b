#version 120
// The lens glows with light that comes back from the retina. Where it is dented, that light is bent aside.
uniform sampler2D colour;
varying vec3 point;
varying vec3 normal;

void main() {
    vec2 at_rest = (gl_TexCoord[0].xy - 0.5) * 10.0;
    vec2 rest_slope = at_rest * 0.0753 / sqrt(max(1.0 - dot(at_rest, at_rest) / 22.56, 0.05));
    vec2 dent = normal.xy / normal.z - rest_slope;
    vec3 glow = texture2D(colour, gl_TexCoord[0].xy + 0.12 * dent).rgb;
    gl_FragColor = vec4(glow * (1.0 + clamp(0.9 * dent.y + 0.4 * dent.x, -0.4, 0.4)), 1.0);
}
