import type { GetEnvironmentResponse } from "terrane/v1/place_service_pb";
import { type World, WorldService } from "terrane/v1/world_service_pb";
import { call, type CallError, Code, hasCode, NEWEST } from "./api/calls";
import { ViewStream } from "./api/view_stream";
import { environmentAt, finestDay } from "./calendar";
import { viewDistance, viewSettings } from "./feeds";
import { openingView } from "./opening_view";
import { DETAILS, type Pose, type Stage } from "./scene/stage";
import type { Flight } from "./ui/flight";
import { type ViewOptions, writeLink } from "./ui/link";
import { notify, showState } from "./ui/status";

const TICK_MILLISECONDS = 100;
/** Browsers refuse to rewrite the address much more often. */
const LINK_MILLISECONDS = 400;
const SUMMER_AFTERNOON = { yearShare: 0.3, dayShare: 0.68 };

/**
 * Keeps the stage supplied with one world, or a preview of it. Fires "opened" for each world, "changed" when its
 * description, options or environment change, "revised" for each published revision, "previewLost", "deleted", and
 * "settled" whenever all tiles have come.
 */
export class View extends EventTarget {
  options!: ViewOptions;
  world?: World;
  environment?: GetEnvironmentResponse;
  daysInYear = 360;
  /** While false, the address is left as it is. */
  writesLink = true;
  private preview?: string;
  private past?: string;
  private revision = "";
  private settledRevision = 0n;
  private describing = false;
  private isDeleted = false;
  private openings = 0;
  private asking = false;
  private askedFor = "";
  private lastAltitude = 300;
  private pending: number | undefined = 0;
  /** While the server serves others first, how many of them are joining. */
  private joinersAhead?: number;
  private failure?: CallError;

  private readonly stream = new ViewStream({
    described: (world) => {
      [this.world, this.askedFor] = [world, ""];
      this.dispatchEvent(new Event("changed"));
    },
    updated: (dropped, shown, update, current) => {
      this.stage.swap(dropped, shown);
      if (this.world && this.stage.detail.plants > 0)
        void this.stage.materials.follow(this.world, update.revision!.hash);
      if (update.complete) this.stage.redraw();
      [this.pending, this.failure] = [current && update.complete ? undefined : update.pending, undefined];
      this.joinersAhead = update.waiting ? update.joinersAhead : undefined;
      // A new recipe may lack a mask or a cover, whose feed then goes.
      for (const { data, feed } of shown)
        if (data.kind === "error" && !/^(mask|biome|cover)/.test(feed)) notify(data.message);
      if (this.pending === undefined) this.settledRevision = update.revision!.number;
      if (!current || this.shownWorld !== this.options.world || update.revision!.hash === this.revision) return;
      this.revision = update.revision!.hash;
      this.dispatchEvent(new Event("revised"));
    },
    requested: () => (this.pending ??= 0),
    failed: (error) => {
      const wasRefused = this.failure?.code === Code.unauthenticated;
      this.failure = error;
      if (error.code === Code.unauthenticated && !wasRefused) this.dispatchEvent(new Event("refused"));
      if (error.code === Code.notFound) void this.describe();
    },
  });

  constructor(
    readonly stage: Stage,
    private readonly flight: Flight,
  ) {
    super();
    setInterval(() => this.tick(), TICK_MILLISECONDS);
    setInterval(() => this.world && this.writesLink && history.replaceState(null, "", this.link), LINK_MILLISECONDS);
  }

  /** The world whose tiles are drawn. */
  get shownWorld(): string {
    return this.past ?? this.preview ?? this.options.world;
  }

  get link(): string {
    return writeLink(this.options, this.stage.pose);
  }

  /** Without a pose or a time, it picks fine ones. With `asNewPage`, Back leads to the view before. */
  async open(options: ViewOptions, pose?: Pose, asNewPage = false): Promise<void> {
    const opening = ++this.openings;
    const world = (await call(WorldService.method.getWorld, { world: options.world, revision: NEWEST })).world!;
    const before = this.world;
    try {
      this.world = undefined;
      pose ??= await openingView(world);
      const daysInYear = Math.round(0.5 / (await environmentAt(world.name, pose.position, 0.5)).yearShare);
      const summer = Math.floor(SUMMER_AFTERNOON.yearShare * daysInYear) + SUMMER_AFTERNOON.dayShare;
      const time = options.time ?? (await finestDay(world.name, pose.position, summer));
      if (opening !== this.openings) return;
      const isAnother = world.name !== this.options?.world;
      if (isAnother) [this.preview, this.past, this.isDeleted, this.failure] = [undefined, undefined, false, undefined];
      if (asNewPage && this.options) {
        history.replaceState(null, "", this.link);
        history.pushState(null, "", writeLink({ ...options, world: world.name, time }, pose));
      }
      [this.world, this.daysInYear, this.environment, this.askedFor] = [world, daysInYear, undefined, ""];
      Object.assign(this.stage.pose, pose);
      this.set({ ...options, world: world.name, time });
      if (isAnother) this.dispatchEvent(new Event("opened"));
    } finally {
      if (opening === this.openings) this.world ??= before;
    }
  }

  set(changes: Partial<ViewOptions>): void {
    this.options = { ...this.options, ...changes };
    this.stage.detail = DETAILS[this.options.detail];
    this.stage.ground.isDetailed = this.stage.detail.plants > 0;
    this.stage.ground.borders.value = this.options.borders;
    this.stage.redraw();
    this.dispatchEvent(new Event("changed"));
    this.tick();
  }

  showPreview(name: string | undefined): void {
    this.preview = name;
    this.tick();
  }

  /** A fork of an old revision, which is shown in place of the world and its preview. */
  showPast(name: string | undefined): void {
    this.past = name;
    this.tick();
  }

  /** Whether every tile is as that revision has it, or else the view has left that world. */
  hasReached({ world, revision }: { world: string; revision: bigint }): boolean {
    return this.isSettled && (world !== this.shownWorld || this.settledRevision >= revision);
  }

  private get isSettled(): boolean {
    return this.pending === undefined && !this.failure && !!this.environment && this.world?.name === this.shownWorld;
  }

  private tick(): void {
    const { world, stage } = this;
    // The stream is refused if it asks for a mask or a cover that only another world has.
    if (world && !this.isDeleted) {
      if (world.name === this.shownWorld) this.supply(world);
      else void this.describe();
    }
    if (this.isSettled) {
      this.flight.keepAboveGround();
      this.dispatchEvent(new Event("settled"));
    }
    if (this.isDeleted) showState("disconnected", "This world has been deleted");
    else if (this.failure) showState("disconnected", `Disconnected, and trying again. ${this.failure.message}`);
    else if (this.joinersAhead) showState("loading", `Waiting for the server, behind ${this.joinersAhead} more`);
    else if (this.joinersAhead === 0) showState("loading", "Waiting for the server");
    else if (this.pending) showState("loading", `Loading ${this.pending} tiles`);
    else if (!this.isSettled || this.asking || !stage.isDrawn) showState("loading", "Loading");
    else showState("ready", this.past ? "An old revision" : this.preview ? "Preview" : "Up to date");
  }

  private supply(world: World): void {
    const { stage } = this;
    this.askForEnvironment(world).catch(() => (this.askedFor = ""));
    const altitude = (this.lastAltitude = Math.max(stage.altitude ?? this.lastAltitude, 1));
    const { position } = stage.pose;
    stage.viewDistance = viewDistance(world, altitude);
    if (!this.environment) return;
    // Coarse steps, so that ground which sharpens under the eye does not start another round of loading.
    const height = 1.25 ** Math.floor(Math.log(altitude) / Math.log(1.25));
    const { x, z } = this.flight.velocity;
    this.stream.want(
      viewSettings(world, this.options, this.environment.season, position, altitude, this.flight.isWalking),
      {
        position: { x: position.x, z: position.z },
        heightAboveGround: height,
        velocity: { x, z },
      },
    );
  }

  /** Asks for the description of the world to show, and so also learns whether it is still there. */
  private async describe(): Promise<void> {
    if (this.describing) return;
    const name = this.shownWorld;
    const find = (world: string): Promise<World | undefined> =>
      call(WorldService.method.getWorld, { world, revision: NEWEST }).then(
        (reply) => reply.world,
        (error) => (hasCode(error, Code.notFound) ? undefined : Promise.reject(error)),
      );
    this.describing = true;
    try {
      const world = await find(name);
      const isDeleted = !world && !(await find(this.options.world));
      if (name !== this.shownWorld || !this.world) return;
      const isNews = isDeleted && !this.isDeleted;
      [this.isDeleted, this.askedFor] = [isDeleted, ""];
      if (world) this.world = world;
      else if (isDeleted) this.preview = this.past = undefined;
      else if (this.past) this.past = undefined;
      if (isNews) this.dispatchEvent(new Event("deleted"));
      else if (!isDeleted) this.dispatchEvent(new Event(world ? "changed" : "previewLost"));
    } catch {
      // The stream says what is wrong, and this is tried again.
    } finally {
      this.describing = false;
    }
  }

  private async askForEnvironment(world: World): Promise<void> {
    const { position } = this.stage.pose;
    const place = [position.x / 1000, position.y / 50, position.z / 1000].map(Math.round);
    const wanted = JSON.stringify([this.shownWorld, this.options.time, place]);
    if (this.asking || wanted === this.askedFor) return;
    [this.asking, this.askedFor] = [true, wanted];
    try {
      this.environment = await environmentAt(this.shownWorld, position, this.options.time!);
    } finally {
      this.asking = false;
    }
    this.stage.setEnvironment(world, this.environment);
    this.dispatchEvent(new Event("changed"));
  }
}
