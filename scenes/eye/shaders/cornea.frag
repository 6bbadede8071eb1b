// Clear in the middle and cloudy toward the limbus, with its wounds and the lamp's images. Premultiplied.
float image_of(vec3 reflection, vec2 at) {
    vec2 miss = (at - reflection.xy) / reflection.z;
    float square = dot(miss, miss);
    return 2.0 / (1.0 + square * square * square) + 0.07 / (1.0 + 0.15 * square);
}

float tunnel(vec2 direction, float half_width) {
    float along = dot(place, direction), across = abs(dot(place, vec2(-direction.y, direction.x)));
    return smoothstep(3.9, 5.2, along) * smoothstep(half_width + 0.4, half_width - 0.3, across);
}

void main() {
    float radius = length(place * vec2(0.99, 1.035));
    float haze = 0.035 + 0.96 * smoothstep(5.0, 5.95, radius);
    haze = mix(haze, 1.0, 0.5 * ARCUS * smoothstep(4.2, 5.2, radius));  // the grey ring of an old cornea
    haze = mix(haze, 1.0, 0.4 * (CUTS.x * tunnel(WOUNDS.xy, 1.3) + CUTS.y * tunnel(WOUNDS.zw, 0.5)));
    haze = mix(haze, 1.0, 0.45 * FILLED * smoothstep(2.2, 0.3, length(place - 5.7 * WOUNDS.xy)));  // the wound swells
    // The film of tears is uneven, and distorts the images.
    vec2 at = place - 7.7 * vec2(state[0].z, state[1].z);  // from where the cornea faces the microscope
    at += 0.035 * FILLED * (abs(fract(1.3 * at.yx + vec2(0.5, 0.7) * TIME) - 0.5) - 0.25);
    float lamps = image_of(REFLECTION(0), at) + image_of(REFLECTION(1), at) + image_of(REFLECTION(2), at);
    vec3 limbus = lit * mix(mix(vec3(0.36 + 0.16 * ARCUS), IRIS, 0.3), vec3(0.46, 0.45, 0.43), smoothstep(5.15, 5.9, length(place)));
    // A burn turns the wound white, and a soft eye's cornea lies in folds.
    vec2 from_the_burn = place - 4.9 * WOUNDS.xy;
    float burnt = BURN * smoothstep(1.7, 0.5, length(from_the_burn) + 0.12 * sin(4.0 * place.x + 2.0 * sin(3.0 * place.y)));
    float folds = smoothstep(0.6, 1.0, SOFTNESS) * smoothstep(0.9, 1.0, sin(4.0 * dot(place, WOUNDS.yx * vec2(1.0, -1.0)) + sin(place.x)));
    limbus = mix(limbus, lit * vec3(0.72, 0.7, 0.64), burnt);
    haze = mix(haze, 1.0, max(0.9 * burnt, 0.15 * folds));
    // Blood from the main wound spreads over the edge.
    vec2 from_the_wound = place - 6.6 * WOUNDS.xy;
    float blood = max(BLOOD - 0.6, 0.0) * smoothstep(2.4, 0.6, length(from_the_wound) + 0.25 * sin(2.7 * place.x + TIME));
    limbus *= 1.0 - min(blood, 1.0) * vec3(0.1, 0.65, 0.6);
    gl_FragColor = vec4(haze * limbus + LAMP * lamps, haze);
}
