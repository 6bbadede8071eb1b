#version 120
// The microscope's lamp lights a spot about its axis, and little else.
varying vec3 point;
varying vec3 normal;
varying float lamp;

void main() {
    point = gl_Vertex.xyz;
    normal = gl_Normal;
    vec2 off_axis = (point.xy - vec2(0.8, 0.6)) / vec2(10.6, 10.0);
    float square = dot(off_axis, off_axis);
    lamp = 0.09 + 0.98 / (1.0 + square * square * square);
    gl_TexCoord[0] = gl_MultiTexCoord0;
    gl_Position = ftransform();
}
