// The sky beyond the air: sun, moon and stars; and one layer of cloud.
#include "../lib/fade.glsl"
#include "../air/tables.glsl"
#include "../shading/stars.glsl"

vec4 ambient_and_exposure() {
    return texelFetch(air_tables, AMBIENT, 0);
}

vec2 cloud_place(vec2 world) {
    return look.cloud_origin + skewed(world / CLOUD_REPEAT);
}

// Positive where there is cloud.
float cloud_excess(vec2 place, float lod) {
    return textureLod(cloud_noise, place, lod).x - look.cloud_threshold;
}

float cloud_shadow(vec3 world) {
    vec3 key = lights.key_direction;
    float climb = (look.cloud_height - view.eye_height - world.z) / max(key.z, 0.15);
    return 1.0 - 0.7 * smoothstep(0.02, 0.16, cloud_excess(cloud_place(world.xy + key.xy * climb), 1.0));
}

// Puts the layer in front of whatever lies `behind` metres along a ray from `start`.
vec3 with_clouds(vec3 light, vec3 start, vec3 direction, float behind) {
    float distance = ray_to_height(direction, look.cloud_height - view.eye_height - start.z);
    if (!has(WITH_CLOUDS) || !(distance > 0.0 && distance < min(behind, 2.5e5))) return light;
    vec3 world = start + along_ray(direction, distance);
    vec3 key = lights.key_direction;
    float lod = log2(distance / view.focal * inversesqrt(abs(direction.z + 2.0 * view.lod.fall * distance) + 1e-6) * (512.0 / CLOUD_REPEAT));
    vec2 place = cloud_place(world.xy);
    float broad = cloud_excess(place, lod);
    if (broad < -0.12) return light;
    // The finer sum drifts the other way, so that the clouds change shape as they go.
    vec2 fine_place = place.yx * 5.0 + lights.cloud_drift * vec2(3.0, -11.0);
    float excess = broad + 0.3 * (textureLod(cloud_noise, fine_place, lod + 2.3).x - 0.5);

    // Thick parts, and those with more cloud between them and the light, are darker underneath.
    float toward_light = max(cloud_excess(place + skewed(key.xy * (700.0 / CLOUD_REPEAT)), max(lod, 1.0)), 0.0);
    bool from_below = world.z > start.z;
    float shade;
    if (from_below) shade = exp(-7.0 * max(excess - 0.03, 0.0) - 6.0 * toward_light);
    else shade = 0.6 + 0.6 * exp(-9.0 * toward_light);
    float scattered = 0.26 + 0.5 * air_phase(dot(direction, key)).y * exp(-12.0 * max(excess, 0.0));
    vec3 direct = texelFetch(air_tables, KEY_CLOUDS, 0).rgb * scattered * mix(0.1, 1.0, shade);
    vec3 cloud = direct + ambient_and_exposure().rgb * 0.3;

    // It thins out before the horizon, and where the camera passes through.
    float cover = smoothstep(-0.02, 0.19, excess);
    cover *= fade_out(0.6e5, 2.5e5, distance);
    cover *= smoothstep(0.0, 1500.0, distance);
    vec3 seen = through_air(cloud, world, length(world));
    // From above it is a veil, or it would hide the land that one came to see.
    return mix(light, seen, from_below ? cover : 0.16 * cover * cover * cover);
}

// Twice the real size of the sun and the moon, as they are remembered.
const float DISC = 0.0095;

// How much of a pixel a disc fills, whose middle is `offset` away.
float on_disc(vec3 offset) {
    return clamp((DISC - length(offset)) * view.focal + 0.5, 0.0, 1.0);
}

vec3 open_sky(vec3 direction) {
    vec3 light = sky_light(direction);
    vec3 from_moon = direction - lights.moon_direction;
    vec2 discs = vec2(on_disc(direction - lights.sun_direction), on_disc(from_moon));
    if (discs != vec2(0.0)) {
        // The moon is a ball, of which the sun lights one half.
        vec3 across = from_moon / DISC;
        vec3 normal = across - lights.moon_direction * sqrt(max(1.0 - dot(across, across), 0.0));
        float moon = 6.0 * MOON.g * smoothstep(-0.05, 0.05, dot(normal, lights.sun_direction) + 0.04);
        vec3 through = transmittance(kilometres_up(view.eye_height), max(direction.z, view.lowest_sky));
        light += (30.0 * SUN * discs.x + moon * discs.y) * through;
    }
    if (lights.sun_direction.z < 0.0) {
        light += 0.12 * MOON.g * stars(direction) * smoothstep(0.0, 0.25, direction.z) * (1.0 - discs.y);
    }
    return light;
}
