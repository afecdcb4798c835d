import type { GetEnvironmentResponse } from "terrane/v1/place_service_pb";
import {
  DoubleSide,
  Group,
  InstancedBufferAttribute,
  InstancedBufferGeometry,
  MathUtils,
  Mesh,
  PlaneGeometry,
  Vector2,
  Vector3,
} from "three";
import type { Lighting } from "./lighting";
import dropFragment from "./shaders/drop.frag.glsl";
import dropVertex from "./shaders/drop.vert.glsl";
import skyFragment from "./shaders/sky.frag.glsl";
import skyVertex from "./shaders/sky.vert.glsl";

const MOST_DROPS = 14000;

/** The sky with its sun, stars and clouds, and what falls from it. */
export class Sky extends Group {
  private readonly drops = new InstancedBufferGeometry();
  private readonly fall = {
    uFall: { value: new Vector3() },
    uDropSize: { value: new Vector2() },
    uOpacity: { value: 0 },
  };

  constructor(lighting: Lighting) {
    super();
    const dome = new Mesh(new PlaneGeometry(2, 2), lighting.material(skyVertex, skyFragment));
    dome.material.depthWrite = false;
    dome.renderOrder = 1; // After the ground, which hides most of it.

    const corners = new PlaneGeometry(2, 2);
    const seeds = Float32Array.from({ length: 3 * MOST_DROPS }, () => MathUtils.seededRandom());
    this.drops.setIndex(corners.index).setAttribute("position", corners.attributes.position);
    this.drops.setAttribute("aSeed", new InstancedBufferAttribute(seeds, 3)).instanceCount = 0;
    const shower = new Mesh(this.drops, lighting.material(dropVertex, dropFragment, this.fall));
    Object.assign(shower.material, { side: DoubleSide, transparent: true, depthTest: false });

    dome.frustumCulled = shower.frustumCulled = false;
    this.add(dome, shower);
  }

  setEnvironment({ rain, snow, wind }: GetEnvironmentResponse): void {
    const snowing = snow > rain;
    this.drops.instanceCount = Math.round(MOST_DROPS * Math.sqrt(Math.min(rain + snow, 1)));
    this.fall.uFall.value.set(0.3 * wind!.x, snowing ? -1.5 : -9, 0.3 * wind!.z);
    this.fall.uDropSize.value.fromArray(snowing ? [0.035, 0.035] : [0.009, 0.35]);
    this.fall.uOpacity.value = snowing ? 0.9 : 0.35;
  }
}
