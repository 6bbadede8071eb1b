// Light comes back red from the retina, in a crescent, and the lens that is left scatters it.
// The texture coordinates are the share of the lens's thickness that is left, and how near an edge of the nucleus is.
uniform sampler2D patterns;

void main() {
    vec2 at = refracted(place), own = at - SLIP;
    float left = gl_TexCoord[0].x, edge = gl_TexCoord[0].y, radius = length(own);
    // Where the zonule has torn, the bag's equator comes into view, and beyond it the reflex is clear.
    float beyond = length(place - 1.3 * SLIP) - 4.75 + 0.6 * RING;
    vec2 miss = place - HOLE.xy;
    float from_the_hole = length(miss * vec2(0.8, 1.25)) * (1.0 + 0.25 * abs(sin(atan(miss.y, miss.x + 1e-6) + 0.3))) - HOLE.z;
    if (left < 0.3) left *= smoothstep(-0.1, 0.1, from_the_hole);
    left *= smoothstep(0.0, -0.15, beyond * step(0.05, length(SLIP)) - step(length(SLIP), 0.05));
    own = mat2(cos(TURN), -sin(TURN), sin(TURN), cos(TURN)) * own;
    // A dent or a groove bends the light aside.
    vec2 at_rest = place * mix(-0.124, 0.0753, left) / sqrt(max(1.0 - dot(place, place) / 22.56, 0.15));
    vec2 bent = clamp(normal.xy / max(normal.z, 0.25) - at_rest, -1.5, 1.5);
    vec4 sampled = textureLod(patterns, own / 10.0 + 0.5 + 0.012 * bent, 0.0);
    vec3 pattern = sampled.rgb - 0.5;
    float broken = smoothstep(0.0, 0.08, REMOVED) * min(4.0 * left, 0.25 + 0.75 * left);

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

    reflex *= 1.0 - 0.8 * smoothstep(0.35, 1.0, edge + 0.5 * pattern.b);
    // A rupture has a sharp edge. Through it, the reflex is clearer, but for what has fallen.
    reflex *= 1.0 + 0.3 * step(from_the_hole, 0.0) - 0.75 / (1.0 + from_the_hole * from_the_hole / 0.003);
    reflex *= 1.0 - min(3.0 * DROPPED, 0.8) * smoothstep(1.2 + 2.0 * DROPPED, 0.4, length(at - vec2(0.7, 0.5)) + 3.0 * pattern.r);
    reflex *= 1.0 - 0.75 * step(0.05, length(SLIP)) / (1.0 + beyond * beyond / 0.012);

    float depth = left * (0.3 + sqrt(max(1.0 - radius * radius / 16.0, 0.0)));
    float cloud = 1.0 + (0.4 + broken) * pattern.r + (0.3 + 1.2 * WAVE) * pattern.g + 0.9 * broken * pattern.b;
    float density = (0.25 + 2.6 * GRADE + 0.2 * WAVE + 0.9 * broken) * mix(1.3, 0.08, REFLEX) + 0.3 * broken;
    vec3 nucleus = mix(vec3(0.38, 0.34, 0.31), vec3(0.38, 0.26, 0.11), GRADE * smoothstep(4.5, 1.0, radius));
    nucleus = mix(nucleus, vec3(0.36, 0.37, 0.33), broken * clamp(0.5 + 3.0 * pattern.r, 0.0, 1.0));
    nucleus *= 1.0 - 0.3 * REFLEX + 0.6 * broken * pattern.b + 0.16 * dot(bent, vec2(0.5, 0.8)) + torn * sampled.a * (0.4 - 0.8 * REFLEX);
    vec3 colour = mix(reflex, nucleus, 1.0 - exp(-depth * cloud * density));
    colour += vec3(0.2, 0.15, 0.08) * (1.0 - 1.4 * REFLEX) * left * smoothstep(0.32, 0.42, pattern.b + 0.4 * pattern.g);  // debris

    colour = mix(colour, vec3(0.55, 0.53, 0.48), min(3.0 * left, 0.8) * smoothstep(1.3, 0.2, length(place - PUNCTURE) + 4.0 * pattern.b));
    // Strands of vitreous run from the hole to the wound.
    float along = dot(miss, WOUNDS.xy), aside = dot(miss, WOUNDS.yx * vec2(1.0, -1.0)) / max(1.0 - 0.14 * along, 0.2);
    float strands = smoothstep(0.5, 1.0, sin(9.0 * aside + 12.0 * pattern.r)) * smoothstep(1.5, 0.5, abs(aside)) * smoothstep(-1.0, 0.5, along);
    colour = mix(colour, vec3(0.5, 0.42, 0.36), 0.5 * min(2.0 * VITREOUS, 1.0) * strands);

    float ring = (radius - 3.1 * WAVE + 0.8 * pattern.r) / 0.13;  // the fluid's wave, and then the golden ring
    colour += vec3(0.08, 0.05, 0.01) * WAVE * left * (0.5 + 3.0 * pattern.g) / (1.0 + ring * ring);
    vec2 image = (at + 0.7 * CRESCENT + 0.6 * pattern.rb) / 0.22;  // the lamp, mirrored in the back of the lens
    colour += vec3(0.22, 0.16, 0.07) * left / (1.0 + dot(image, image) * dot(image, image));
    gl_FragColor = vec4(LAMP * colour, 1.0);
}
