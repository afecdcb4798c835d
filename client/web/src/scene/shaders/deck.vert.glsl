varying vec3 vPlace;
varying vec3 vNormal;

void main() {
  vPlace = (modelMatrix * vec4(position, 1.0)).xyz;
  vNormal = normal;
  gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0));
}
