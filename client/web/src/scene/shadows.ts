import {
  DepthTexture,
  LessEqualCompare,
  LinearFilter,
  Mesh,
  type Object3D,
  OrthographicCamera,
  RedFormat,
  Vector3,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import type { Lighting, LitMaterial } from "./lighting";

/** Objects on these layers cast shadows in the near map, and in both. */
export const CASTS_NEAR = 1;
export const CASTS_FAR = 2;

const SIDE = 2048;

class ShadowMap {
  readonly depth = new DepthTexture(SIDE, SIDE);
  readonly target = new WebGLRenderTarget(SIDE, SIDE, { format: RedFormat, depthTexture: this.depth });
  readonly camera = new OrthographicCamera();
  readonly center = new Vector3();
  radius = 0;

  constructor(...layers: number[]) {
    this.depth.compareFunction = LessEqualCompare;
    this.depth.minFilter = this.depth.magFilter = LinearFilter;
    this.camera.layers.mask = layers.reduce((mask, layer) => mask | (1 << layer), 0);
  }

  suits(center: Vector3, radius: number): boolean {
    return radius === this.radius && center.distanceTo(this.center) < radius / 6;
  }

  aim(center: Vector3, radius: number, sun: Vector3): void {
    this.center.copy(center);
    this.radius = radius;
    const { camera } = this;
    [camera.left, camera.right, camera.bottom, camera.top] = [-radius, radius, -radius, radius];
    [camera.near, camera.far] = [-4 * radius, 4 * radius];
    camera.updateProjectionMatrix();
    // Moving by whole texels keeps shadows' edges still.
    camera.position.set(0, 0, 0);
    camera.lookAt(sun.clone().negate());
    const turn = camera.quaternion;
    const texel = (2 * radius) / SIDE;
    camera.position.copy(center).applyQuaternion(turn.clone().invert());
    camera.position.divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(turn);
    camera.updateMatrixWorld();
  }
}

/** The sun's shadows: of trees and ground near the eye, and of mountains far off. Drawn again only when stale. */
export class Shadows {
  private readonly maps = [new ShadowMap(CASTS_NEAR, CASTS_FAR), new ShadowMap(CASTS_FAR)];

  constructor(
    private readonly renderer: WebGLRenderer,
    private readonly lighting: Lighting,
  ) {
    for (const map of this.maps) renderer.initRenderTarget(map.target);
    [lighting.uniforms.uNearShadow.value, lighting.uniforms.uFarShadow.value] = this.maps.map(({ depth }) => depth);
  }

  invalidate(): void {
    for (const map of this.maps) map.radius = 0;
  }

  turnOff(): void {
    this.invalidate();
    this.lighting.uniforms.uShadowTexel.value.set(0, 0);
  }

  /** `focus` is the ground that the view starts at, and `ahead` the way it faces on the map. */
  update(scene: Object3D, focus: Vector3, ahead: Vector3, altitude: number): void {
    const { uniforms } = this.lighting;
    const near = 2 ** (Math.ceil(2 * Math.log2(250 + 2.5 * altitude)) / 2);
    this.maps.forEach((map, index) => {
      const radius = index === 0 ? near : Math.max(9000, 4 * near);
      const center = focus.clone().addScaledVector(ahead, 0.6 * radius);
      if (map.suits(center, radius)) return;
      map.aim(center, radius, uniforms.uSunDirection.value);
      this.renderer.setRenderTarget(map.target);
      this.cast(scene, map.camera);
      const matrix = index === 0 ? uniforms.uNearShadowMatrix : uniforms.uFarShadowMatrix;
      matrix.value.multiplyMatrices(map.camera.projectionMatrix, map.camera.matrixWorldInverse);
      uniforms.uShadowTexel.value.setComponent(index, (2 * radius) / SIDE);
    });
    this.renderer.setRenderTarget(null);
  }

  private cast(scene: Object3D, camera: OrthographicCamera): void {
    const lit = new Map<Mesh, LitMaterial>();
    scene.traverse((object) => object instanceof Mesh && object.material.caster && lit.set(object, object.material));
    for (const [mesh, material] of lit) mesh.material = Object.assign(material.caster, { side: material.side });
    this.renderer.render(scene, camera);
    for (const [mesh, material] of lit) mesh.material = material;
  }
}
