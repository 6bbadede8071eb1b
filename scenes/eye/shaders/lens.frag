// Light comes back red from the retina, in a crescent, and the lens that is left scatters it.
// The first texture coordinate is the share of the lens's thickness that is left.
uniform sampler2D patterns;

void main() {
    vec2 at = place;
    float left = gl_TexCoord[0].x, radius = length(at);
    // A dent or a groove bends the light aside.
    vec2 at_rest = at * mix(-0.124, 0.0753, left) / sqrt(max(1.0 - radius * radius / 22.56, 0.15));
    vec2 bent = clamp(normal.xy / max(normal.z, 0.25) - at_rest, -1.5, 1.5);
    vec3 pattern = textureLod(patterns, at / 10.0 + 0.5 + 0.012 * bent, 0.0).rgb - 0.5;
    float broken = smoothstep(0.0, 0.08, REMOVED) * smoothstep(0.0, 0.12, left);

    float crescent = dot(at, REFLEX) / PUPIL - 0.12 * radius * radius / (PUPIL * PUPIL);
    crescent += 0.3 * dot(bent, REFLEX) * (0.3 + broken) + broken * 0.5 * (pattern.b + pattern.g) + 0.3 * pattern.r;
    vec3 reflex = mix(vec3(0.33, 0.16, 0.15), vec3(0.86, 0.25, 0.12), smoothstep(-0.8, 0.55, crescent + 0.65 * REMOVED));
    reflex += vec3(0.3, 0.25, 0.1) * smoothstep(0.35, 0.95, crescent + 0.3 * REMOVED);
    reflex += vec3(0.08, 0.11, 0.04) * REMOVED;

    float depth = left * (0.3 + sqrt(max(1.0 - radius * radius / 16.0, 0.0)));
    float cloud = 1.0 + (0.5 + broken) * pattern.r + (0.5 + 1.5 * WAVE) * pattern.g + 0.9 * broken * pattern.b;
    float scattered = 1.0 - exp(-depth * cloud * (0.25 + 2.6 * GRADE + 0.2 * WAVE + 0.9 * broken));
    vec3 nucleus = mix(vec3(0.46, 0.39, 0.34), vec3(0.44, 0.29, 0.09), GRADE * smoothstep(4.5, 1.0, radius));
    nucleus = mix(nucleus, vec3(0.42, 0.44, 0.34), broken * clamp(0.5 + 3.0 * pattern.r, 0.0, 1.0));
    nucleus *= 1.0 + 0.6 * broken * pattern.b + 0.16 * dot(bent, vec2(0.5, 0.8));
    vec3 colour = mix(reflex, nucleus, scattered);
    colour += vec3(0.16, 0.13, 0.08) * broken * smoothstep(0.035, 0.0, abs(pattern.r + 0.4 * pattern.b - 0.05));  // cracks
    colour += vec3(0.25, 0.18, 0.08) * left * smoothstep(0.3, 0.42, pattern.b + 0.4 * pattern.g);  // debris, and vacuoles

    float ring = (radius - 3.1 * WAVE + 0.8 * pattern.r) / 0.13;  // the fluid's wave, and then the golden ring
    colour += vec3(0.22, 0.15, 0.02) * WAVE * left * (0.5 + 3.0 * pattern.g) / (1.0 + ring * ring);
    vec2 image = (at - vec2(0.25, 0.15) + 1.5 * pattern.rb) / 0.3;  // the lamp, mirrored in the back of the lens
    colour += vec3(0.6, 0.35, 0.05) * left / (1.0 + dot(image, image) * dot(image, image));
    gl_FragColor = shown(LAMP * colour);
}
