// Clear in the middle and cloudy toward the limbus, with its wounds and the images of three lamps. Premultiplied.
float image_of(vec2 lamp_direction, vec2 size) {
    vec2 miss = (normal.xy - 0.5 * lamp_direction) / size;
    float square = dot(miss, miss);
    return 1.8 / (1.0 + square * square) + 0.1 / (1.0 + 0.12 * square);
}

float in_fluid(vec2 at) {
    vec2 miss = (place - at) / vec2(0.13, 0.11);
    miss.x = abs(miss.x) - 1.3;
    float square = dot(miss, miss);
    return 1.2 / (1.0 + square * square);
}

float tunnel(vec2 direction, float half_width) {
    float along = dot(place, direction), across = abs(dot(place, vec2(-direction.y, direction.x)));
    return smoothstep(3.5, 4.6, along) * smoothstep(half_width + 0.15, half_width - 0.1, across);
}

void main() {
    vec2 oval = place * vec2(0.99, 1.035);
    float haze = 0.08 + 0.9 * smoothstep(4.55, 6.0, length(oval));
    haze = mix(haze, 1.0, 0.2 * (CUTS.x * tunnel(WOUNDS.xy, 1.2) + CUTS.y * tunnel(WOUNDS.zw, 0.5)));
    float lamps = image_of(vec2(-0.06, -0.04), vec2(0.023, 0.027)) + image_of(vec2(0.05, -0.06), vec2(0.023, 0.022));
    lamps += 0.6 * image_of(vec2(0.13, -0.06), vec2(0.035, 0.008));
    // Fluid gathers at the limbus and at the wounds, and is level there too.
    lamps += FILLED * (in_fluid(5.2 * REFLEX + vec2(0.9, 0.0)) + in_fluid(5.1 * WOUNDS.zw) * CUTS.y);
    vec3 limbus = shown(lit * vec3(0.68, 0.69, 0.62)).rgb;
    gl_FragColor = vec4(haze * limbus + LAMP * lamps * vec3(1.0, 0.98, 0.92), haze);
}
