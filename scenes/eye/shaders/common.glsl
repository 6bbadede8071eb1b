#version 130
// Comes before each shader. They call textureLod, as that skips the anisotropic filter, which is slow in software.
uniform vec4 state[8];  // the first three rows take the scene to the eye's frame
#define SPOT state[3].xy
#define SPOT_RADIUS state[3].z
#define LAMP state[3].w
#define GRADE state[4].x
#define REMOVED state[4].y
#define WAVE state[4].z
#define WOUNDS state[5]
#define CUTS state[6].xy
#define BLOOD state[6].z
#define FILLED state[6].w
#define REFLEX state[7].xy
#define PUPIL state[7].z

varying vec3 normal;
varying vec2 place;    // in the eye's frame
varying vec3 lit;      // the light that falls here
varying vec3 diffuse;  // what living tissue gives back of it

// As the camera shows it: with crushed blacks, which turn green.
vec4 shown(vec3 colour) {
    return vec4(max(1.06 * colour - vec3(0.05, 0.02, 0.035), vec3(0.0, 0.045, 0.01)), 1.0);
}
