#version 120
// Clear in the middle and cloudy toward the limbus, with the images of the microscope's three lamps. Premultiplied.
varying vec3 point;
varying float lamp;

float image_of(vec2 lamp_direction, float size) {
    vec2 miss = (point.xy / 7.7 - 0.5 * lamp_direction) / size;
    float square = dot(miss, miss);
    return 1.3 / (1.0 + square * square) + 0.07 / (1.0 + 0.05 * square);
}

void main() {
    float haze = 0.03 + 0.94 * smoothstep(4.7, 6.0, length(point.xy));
    float lamps = image_of(vec2(-0.05, 0.02), 0.013) + image_of(vec2(0.05, 0.02), 0.013) + image_of(vec2(0.0, 0.14), 0.02);
    gl_FragColor = vec4(haze * lamp * vec3(0.66, 0.68, 0.64) + lamps * vec3(1.0, 0.97, 0.88), haze);
}
