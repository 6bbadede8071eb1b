// Light comes back red from the retina, in a crescent, and the lens that is left scatters it.
// The first texture coordinate is the share of the lens's thickness that is left.
uniform sampler2D patterns;

void main() {
    vec2 at = refracted(place);
    float left = gl_TexCoord[0].x, radius = length(at);
    // A dent or a groove bends the light aside.
    vec2 at_rest = place * mix(-0.124, 0.0753, left) / sqrt(max(1.0 - dot(place, place) / 22.56, 0.15));
    vec2 bent = clamp(normal.xy / max(normal.z, 0.25) - at_rest, -1.5, 1.5);
    vec4 sampled = textureLod(patterns, at / 10.0 + 0.5 + 0.012 * bent, 0.0);
    vec3 pattern = sampled.rgb - 0.5;
    float broken = smoothstep(0.0, 0.08, REMOVED) * smoothstep(0.0, 0.12, left);

    float crescent = dot(at, CRESCENT) / PUPIL - 0.25 * radius * radius / (PUPIL * PUPIL);
    crescent += 0.3 * dot(bent, CRESCENT) * (0.3 + broken) + broken * 0.3 * pattern.b + 0.15 * pattern.r;
    crescent += 0.3 * left * (1.0 - broken) * smoothstep(2.3, 2.7, radius) * smoothstep(3.6, 2.7, radius);  // the nucleus's edge
    vec3 reflex = mix(vec3(0.24, 0.09, 0.08), vec3(0.62, 0.22, 0.14), smoothstep(-0.9, 0.6, crescent + 0.35 * REMOVED));
    reflex *= 1.0 + 0.1 * pattern.b + 0.1 * pattern.g - 0.07 * sampled.a;  // the vitreous and the capsule are not quite clear
    // Where the lamp misses the retina that the microscope sees, part of the pupil is as dark as the iris.
    reflex *= 1.0 - SHADOW * smoothstep(0.1, -0.9, crescent);
    reflex += vec3(0.2, 0.19, 0.1) * smoothstep(0.3, 0.7, crescent + 0.2 * left - 0.15);
    reflex += vec3(0.3, 0.2, 0.07) * broken * REFLEX * smoothstep(-0.2, 0.3, pattern.b - 0.3 * sampled.a);  // facets gather it
    // Wherever the lens is torn or wrinkled, it bends the reflex away and looks dark.
    float torn = min(broken + 0.5 * WAVE * left * smoothstep(2.8, 1.8, radius) + 0.08 * REMOVED, 1.0);
    reflex *= 1.0 - min(torn * sampled.a * (1.3 + 0.4 * length(bent)) + 0.25 * broken * length(bent), 0.85);

    float depth = left * (0.3 + sqrt(max(1.0 - radius * radius / 16.0, 0.0)));
    float cloud = 1.0 + (0.4 + broken) * pattern.r + (0.3 + 1.2 * WAVE) * pattern.g + 0.9 * broken * pattern.b;
    float density = (0.25 + 2.6 * GRADE + 0.2 * WAVE + 0.9 * broken) * mix(1.3, 0.08, REFLEX);
    vec3 nucleus = mix(vec3(0.38, 0.34, 0.31), vec3(0.38, 0.26, 0.11), GRADE * smoothstep(4.5, 1.0, radius));
    nucleus = mix(nucleus, vec3(0.36, 0.37, 0.33), broken * clamp(0.5 + 3.0 * pattern.r, 0.0, 1.0));
    nucleus *= 1.0 - 0.3 * REFLEX + 0.6 * broken * pattern.b + 0.16 * dot(bent, vec2(0.5, 0.8)) + torn * sampled.a * (0.4 - 0.8 * REFLEX);
    vec3 colour = mix(reflex, nucleus, 1.0 - exp(-depth * cloud * density));
    colour += vec3(0.2, 0.15, 0.08) * (1.0 - 1.4 * REFLEX) * left * smoothstep(0.32, 0.42, pattern.b + 0.4 * pattern.g);  // debris

    float ring = (radius - 3.1 * WAVE + 0.8 * pattern.r) / 0.13;  // the fluid's wave, and then the golden ring
    colour += vec3(0.08, 0.05, 0.01) * WAVE * left * (0.5 + 3.0 * pattern.g) / (1.0 + ring * ring);
    vec2 image = (at + 0.7 * CRESCENT + 0.6 * pattern.rb) / 0.22;  // the lamp, mirrored in the back of the lens
    colour += vec3(0.22, 0.16, 0.07) * left / (1.0 + dot(image, image) * dot(image, image));
    gl_FragColor = vec4(LAMP * colour, 1.0);
}
