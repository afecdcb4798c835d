// The one way by which a draft reaches players.
import { EditService } from "terrane/v1/edit_service_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { call, change, Code, exactly, hasCode, newRequestId } from "../api/calls";
import { ask, counted } from "../ui/ask";
import { author } from "./author";
import type { Draft } from "./draft";
import { mergePublished } from "./merging";
import { BRUSH_TAG, LAYER_TAG, type Session } from "./session";
import { TomlDocument } from "./toml_document";
import { adding, firstBatch, imageList, type Stroke } from "./work";

const { forkWorld, putWorld } = WorldAdminService.method;
const REPORT_SECONDS = 3;
/** Players' edits make revisions too, and any of them can come between reading the recipe and putting it. */
const MOST_TRIES = 30;

function recipeRequest(draft: Draft): { recipe: string; images: ReturnType<typeof imageList> } {
  const { recipe } = draft.work;
  return { recipe: draft.withLineEndings(recipe.text), images: imageList(recipe) };
}

/** The name that the draft gives its world, if that is a new one. */
function newName(draft: Draft): string | undefined {
  const name = String(draft.document?.values.name);
  return name === draft.world || name === new TomlDocument(draft.work.base.text).values.name ? undefined : name;
}

async function mayDisturbEdits(draft: Draft): Promise<boolean> {
  const request = { world: draft.world, ...recipeRequest(draft), checkOnly: true, reportSeconds: REPORT_SECONDS };
  const { report } = await call(putWorld, request);
  if (!report || report.idleCount + report.movedCount === 0) return true;
  const { idleCount, idle, movedCount, moved } = report;
  const most = Math.max(...moved.flatMap(({ groundRise, depthRise }) => [groundRise, depthRise].map(Math.abs)));
  const lines = [
    idleCount > 0 && `${counted(idleCount, "edit")} would do nothing. The first: ${idle[0].reason}`,
    movedCount > 0 &&
      `The ground or water under ${counted(movedCount, "edit")} would move, by up to ${most.toFixed(1)} m.`,
  ];
  return !!(await ask(
    "This recipe disturbs published edits",
    lines.filter((line) => line !== false),
    ["Publish anyway"],
  ));
}

/** Sends the first strokes, in the batch that they had if they have been sent before, and returns them. */
async function sendBatch(draft: Draft, world: string, strokes: readonly Stroke[]): Promise<Stroke[]> {
  const sentAs = strokes[0].sentAs ?? { requestId: newRequestId(), author: author() };
  const [{ isLayer, sentAs: before }] = strokes;
  const end = strokes.findIndex((other) => other.isLayer !== isLayer || other.sentAs?.requestId !== before?.requestId);
  const batch = firstBatch(end < 0 ? strokes : strokes.slice(0, end));
  for (const stroke of batch) stroke.sentAs = sentAs;
  await draft.save().catch(() => {}); // Publishing is the way out of a browser that cannot store the draft.
  const request = {
    world,
    options: { ...sentAs, tag: isLayer ? LAYER_TAG : BRUSH_TAG },
    operations: batch.map(adding),
  };
  await change(EditService.method.applyEdits, request).catch((error) => {
    if (!hasCode(error, Code.alreadyExists)) throw error;
  });
  return batch;
}

async function publishAsCopy(session: Session, name: string): Promise<string | undefined> {
  const { draft } = session;
  const why = `Games know this world as "${draft.world}", so it keeps that name. The draft can be published as a new world, "${name}", with a copy of this one's edits and history.`;
  if (!(await ask("The draft changes the world's name", [why], ["Publish as a new world"]))) return undefined;
  await call(forkWorld, { world: draft.world, revision: exactly(draft.revision), name }).catch((error) => {
    throw hasCode(error, Code.alreadyExists) ? new Error(`There is already a world called "${name}".`) : error;
  });
  await change(putWorld, { world: name, ...recipeRequest(draft), options: { author: author() } });
  for (let left = draft.work.strokes; left.length > 0;) {
    const sent = await sendBatch(draft, name, left);
    left = left.filter((stroke) => !sent.includes(stroke));
  }
  draft.set(draft.unchanged);
  session.forgetSteps();
  return name;
}

async function publishRecipe(session: Session): Promise<boolean> {
  const { draft } = session;
  for (let tries = 1; draft.changesRecipe; ++tries) {
    const { recipe } = draft.work;
    const options = { author: author(), expectedRevision: draft.revision };
    try {
      await change(putWorld, { world: draft.world, ...recipeRequest(draft), options });
    } catch (error) {
      if (!hasCode(error, Code.aborted) || tries === MOST_TRIES) throw error;
      await draft.refresh();
      if (!(await mergePublished(session))) return false;
      continue;
    }
    session.forgetSteps();
    await session.catchUp((work) => ({ ...work, base: recipe }));
    break;
  }
  return true;
}

/** Returns the name of the world that has the draft now, or undefined if that was cancelled. Call it in turn. */
export async function publish(session: Session): Promise<string | undefined> {
  const { draft } = session;
  await session.catchUp();
  if (!(await mergePublished(session))) return undefined;
  // A stroke that the new recipe has no use for must stop this before half is published.
  await (draft.changesRecipe && draft.work.strokes.length > 0 ? draft.forkAgain() : draft.sync());
  if (draft.errors.length > 0) throw new Error("It has errors.");
  const name = newName(draft);
  if (name) return publishAsCopy(session, name);
  if (draft.changesRecipe && !(await mayDisturbEdits(draft))) return undefined;
  let left = draft.work.strokes;
  if (!(await publishRecipe(session))) return undefined;
  while (left.length > 0) {
    const sent = await sendBatch(draft, draft.world, left);
    const without = (strokes: readonly Stroke[]): Stroke[] => strokes.filter((stroke) => !sent.includes(stroke));
    left = without(left);
    session.forgetSteps();
    await session.catchUp((work) => ({ ...work, strokes: without(work.strokes) }));
  }
  return draft.world;
}
