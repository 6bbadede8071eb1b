#version 130
// Comes before each shader. They call textureLod, as that skips the anisotropic filter, which is slow in software.
// All colours are those of white light and a neutral camera. Tissue stays below 0.9, and only highlights reach 1.
uniform vec4 state[18];  // the first three rows take the scene to the eye's frame
#define SPOT state[3].xy
#define SPOT_RADIUS state[3].z
#define LAMP state[3].w
#define GRADE state[4].x
#define REMOVED state[4].y
#define WAVE state[4].z
#define TIME state[4].w
#define WOUNDS state[5]
#define CUTS state[6].xy
#define BLOOD state[6].z
#define FILLED state[6].w
#define CRESCENT state[7].xy
#define PUPIL state[7].z
#define REFLEX state[7].w
#define REFLECTION(i) state[8 + i].xyz
#define AMBIENT state[8].w
#define POLISH state[9].w
#define SHADOW state[10].w
#define SLEEVE state[11]
#define METAL state[12].rgb
#define IRIS state[13].rgb
#define ARCUS state[13].w
#define HOLE state[14].xyz
#define VITREOUS state[14].w
#define TORN_IRIS state[15].xyz
#define BURN state[15].w
#define SLIP state[16].xy
#define DROPPED state[16].z
#define TURN state[16].w
#define PUNCTURE state[17].xy
#define SOFTNESS state[17].z
#define RING state[17].w

varying vec3 normal;
varying vec2 place;    // in the eye's frame
varying vec3 lit;      // the light that falls here
varying vec3 diffuse;  // what living tissue gives back of it

// The colour of the tissue under a point, as metal mirrors it and as clear plastic blurs it.
vec3 beneath(vec2 at) {
    float radius = length(at);
    vec3 pupil = mix(vec3(0.36, 0.27, 0.2), vec3(0.6, 0.2, 0.12), REFLEX);
    vec3 inner = mix(pupil, IRIS, smoothstep(PUPIL - 0.4, PUPIL + 0.4, radius));
    return mix(inner, vec3(0.68, 0.58, 0.53), smoothstep(5.3, 6.4, radius));
}

// The cornea is a lens: it magnifies what lies under its middle, and crowds it toward its edge.
vec2 refracted(vec2 at) {
    float square = dot(at, at) / 33.6;
    return at * (1.0 - 0.11 * (1.0 - square * square));
}
