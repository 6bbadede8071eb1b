#version 330 compatibility
// Procedural tissue and instruments, under one lamp. shading.py fills `row`, and makes the two textures.
uniform vec4 row[8];
uniform sampler3D noise;  // four smooth fields
uniform sampler3D cells;  // the slope and the height of lobules
uniform sampler2D image;
uniform bool textured;
in vec3 rest, place, normal;
in vec2 uv;

#define HAS_MATERIAL (row[0].x > 1.5)
#define OFFSET row[0].yzw
#define COLOUR row[1].rgb
#define SIZE row[1].a
#define PATCHES row[2].rgb
#define VESSELS row[2].a
#define BLOOD row[3].rgb
#define LOBES row[3].a
#define FIBRES row[4].x
#define RELIEF row[4].y
#define WETNESS row[4].z
#define METAL row[4].w
#define LAMP row[5].xyz    // the direction to it, or with a scope its place
#define REACH row[5].w     // the distance at which a scope's light has the strength 1; 0 without a scope
#define LIGHT row[6].rgb
#define FALLOFF row[6].a
#define TINT row[2].a    // without a material, how much of PATCHES is mixed into the mesh's own colour
#define CONE row[7].x      // how fast the light fades off the axis

// The level line of a field, which fades once it is thinner than a pixel.
float vessel(float field, float width) {
    float blur = fwidth(field) + 0.004, wide = width + blur;
    return (1.0 - smoothstep(0.0, wide, abs(field - 0.5))) * min(1.6 * width / wide, 1.0);
}

void main() {
    vec3 to_eye = gl_ProjectionMatrix[3].w > 0.0 ? vec3(0, 0, 1) : normalize(-place);
    vec3 across = dFdx(place), up = dFdy(place), facet = cross(across, up);
    vec3 smooth_normal = normalize(normal + 1e-9 * to_eye);
    smooth_normal *= dot(smooth_normal, facet) < 0.0 ? -1.0 : 1.0;
    vec3 bumped = smooth_normal, albedo = gl_FrontMaterial.diffuse.rgb * COLOUR;
    float gloss = WETNESS;

    if (HAS_MATERIAL) {
        vec3 at = rest / SIZE + OFFSET;
        vec3 drawn_out = at * vec3(1.0 / (1.0 + 4.0 * FIBRES), 1.0 + FIBRES, 1.0 + FIBRES);
        float sharp = clamp(1.5 - 75.0 * length(fwidth(at)), 0.0, 1.0);  // the finest detail would alias
        vec4 fine = texture(noise, drawn_out.yzx * 6.1) - 0.5;
        vec4 middle = texture(noise, drawn_out.zxy * 1.15 + 0.012 * fine.xyz);
        vec4 coarse = texture(noise, at * 0.37 + 0.03 * middle.yzw);
        fine *= sharp;

        albedo = mix(COLOUR, PATCHES, smoothstep(0.3, 0.95, 0.65 * coarse.r + 0.45 * middle.r + 0.22 * fine.r));
        albedo *= 1.0 + (0.26 * fine.g + 0.13 * (middle.b - 0.5)) * (1.0 - 0.8 * METAL);
        // Thin vessels crowd round the thick ones, and each ends where its second field is low.
        float thick = vessel(coarse.g, 0.05 * VESSELS * smoothstep(0.3, 0.8, coarse.b));
        float near = 1.0 - 1.8 * abs(coarse.g - 0.5);
        float thin = vessel(middle.g, 0.075 * VESSELS * near * smoothstep(0.3, 0.75, middle.a));
        float flush = 0.3 * VESSELS * near * near * smoothstep(0.0, 0.35, fine.a) * smoothstep(0.35, 0.8, coarse.a);
        albedo = mix(albedo, BLOOD, min(0.85 * thick + 0.7 * thin + flush, 0.9));

        vec3 slope = RELIEF * (0.55 * (middle.xzw - 0.5) + 0.8 * fine.zwy + 0.4 * (coarse.xzw - 0.5));
        if (LOBES > 0.0) {
            vec4 lobule = texture(cells, at * 1.1 + 0.045 * middle.xzw);
            slope += 1.3 * LOBES * (lobule.xyz - 0.5);
            albedo = mix(albedo, 0.45 * (albedo + BLOOD), min(LOBES, 1.0) * smoothstep(0.42, 0.0, lobule.a));
        }
        // The slope is known on the mesh at rest. Its rates along the screen carry it to the mesh as it is now.
        vec3 rest_across = dFdx(at), rest_up = dFdy(at);
        vec2 rates = vec2(dot(slope, rest_across), dot(slope, rest_up));
        rates *= sqrt(length(facet) / max(length(cross(rest_across, rest_up)), 1e-30));
        vec3 tilt = rates.x * cross(up, smooth_normal) + rates.y * cross(smooth_normal, across);
        bumped = normalize(smooth_normal - tilt / max(dot(facet, smooth_normal), 1e-30));
        gloss *= 0.55 + 0.9 * coarse.a;
    } else {
        if (textured) albedo *= texture(image, uv).rgb;
        albedo = mix(albedo, PATCHES, TINT);
    }

    vec3 to_lamp = LAMP;
    float strength = 1.0;
    if (REACH > 0.0) {
        to_lamp = LAMP - place;
        float off_axis = dot(place.xy, place.xy) / (place.z * place.z);
        // As displayed levels, which go with the root of the light.
        strength = min(pow(REACH / length(to_lamp), 0.5 * FALLOFF), 2.5) * exp(-CONE * off_axis);
        to_lamp = normalize(to_lamp);
    }
    // Light that has gone into tissue comes out softened by the bumps, and redder.
    float facing = max(dot(normalize(bumped + 1.2 * smooth_normal), to_lamp), 0.0);
    vec3 diffuse = albedo * (0.82 * sqrt(facing) * (0.6 + 0.4 * facing) + (HAS_MATERIAL ? vec3(0.24, 0.16, 0.15) : vec3(0.25)));
    float miss = 1.0 - max(dot(bumped, normalize(to_lamp + to_eye)), 0.0);
    float highlight = 1.7 / (1.0 + miss * miss * miss * 1.6e8) + 0.065 / (1.0 + miss * 28.0);
    float edge = 1.0 - abs(dot(smooth_normal, to_eye));
    vec3 mirrored = albedo * (mix(vec3(0.5), vec3(0.5, 0.2, 0.16), smoothstep(0.1, 0.6, edge)) * (1.0 - 0.6 * edge) + 0.7 / (1.0 + miss * 14.0));
    // What is dim is lit mostly by light that other tissue has thrown back.
    vec3 reaching = mix(vec3(strength), vec3(0.17, 0.07, 0.07) + strength * vec3(0.83, 0.93, 0.93), float(strength < 1.0));
    vec3 colour = reaching * LIGHT * (mix(diffuse, mirrored, METAL) + gloss * highlight);
    gl_FragColor = vec4(colour, gl_FrontMaterial.diffuse.a);
}
