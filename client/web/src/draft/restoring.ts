// Makes a world as it was at an earlier revision, by new revisions, so that nothing is lost from its history.
import { equals } from "@bufbuild/protobuf";
import type { Revision } from "terrane/v1/common_pb";
import { type Edit, EditSchema, EditService } from "terrane/v1/edit_service_pb";
import { type GetRecipeResponse, WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { call, callForAll, change, exactly, NEWEST } from "../api/calls";
import { author } from "./author";
import type { Operation } from "./work";

/** What one request may hold, with room to spare. */
const MOST_BATCH_BYTES = 3e6;
const MOST_OPERATIONS = 5000;

export interface State {
  recipe: GetRecipeResponse;
  edits: Edit[];
}

export async function readState(world: string, at: Revision): Promise<State> {
  const request = { world, revision: exactly(at) };
  const pages = await callForAll(EditService.method.listEdits, { ...request, withPatches: true });
  const edits = pages.flatMap((page) => page.edits).filter(({ expireTime }) => !expireTime || expireTime > Date.now());
  return { recipe: await call(WorldAdminService.method.getRecipe, request), edits };
}

/** The edits to remove, to change back, and to add again. */
export function differences(now: State, then: State): { later: Edit[]; changed: Edit[]; gone: Edit[] } {
  const [present, past] = [now, then].map(({ edits }) => new Map(edits.map((edit) => [edit.id, edit])));
  const differs = (edit: Edit, { bounds, problem, ...other }: Edit): boolean =>
    !equals(EditSchema, { ...edit, bounds, problem }, { ...other, bounds, problem });
  return {
    later: now.edits.filter(({ id }) => !past.has(id)),
    changed: then.edits.filter((edit) => present.has(edit.id) && differs(edit, present.get(edit.id)!)),
    gone: then.edits.filter(({ id }) => !present.has(id)),
  };
}

const byId = (value: bigint) => ({ choice: { case: "id", value } }) as const;

function contentOf({ patch, toml, images, expireTime }: Edit) {
  const lifetimeSeconds = expireTime ? Math.max((Number(expireTime) - Date.now()) / 1000, 1) : 0;
  const form = patch ? ({ case: "patch", value: patch } as const) : ({ case: "toml", value: toml } as const);
  return { form, images, lifetimeSeconds };
}

/** Applies an operation for each edit, in as few batches as will do. Returns the ids that they added. */
async function forEach(
  world: string,
  edits: Edit[],
  operation: (edit: Edit) => Operation["operation"],
  tag: string,
): Promise<bigint[]> {
  const ids: bigint[] = [];
  for (let next = 0; next < edits.length;) {
    const operations: Operation[] = [];
    for (let bytes = 0; next < edits.length && operations.length < MOST_OPERATIONS; ++next) {
      bytes += 3 * edits[next].toml.length + 8 * (edits[next].patch?.heights.length ?? 0);
      if (bytes > MOST_BATCH_BYTES && operations.length > 0) break;
      operations.push({ operation: operation(edits[next]) });
    }
    const { added } = await change(EditService.method.applyEdits, {
      world,
      options: { author: author(), tag },
      operations,
    });
    ids.push(...added.map(({ id }) => id));
  }
  return ids;
}

/** Fails if somebody has published a recipe since `now`, which would be lost unseen. */
export async function restoreRecipe(world: string, now: State, then: State, tag: string): Promise<void> {
  const newest = await call(WorldAdminService.method.getRecipe, { world, revision: NEWEST });
  if (newest.recipe !== now.recipe.recipe)
    throw new Error("Somebody has just published a recipe, so nothing is restored.");
  const { recipe, images } = then.recipe;
  const options = { author: author(), tag, expectedRevision: newest.revision };
  await change(WorldAdminService.method.putWorld, { world, recipe, images, options });
}

/** The recipe must be restored first, for the edits may name what only it has. */
export async function restoreEdits(world: string, now: State, then: State, tag: string): Promise<void> {
  const { later, changed, gone } = differences(now, then);
  const works = ({ problem }: Edit): boolean => !problem;
  const ids = new Map(now.edits.map(({ id }) => [id, id]));
  for (const { id } of later) ids.delete(id);
  await forEach(world, later, ({ id }) => ({ case: "remove", value: byId(id) }), tag);
  await forEach(
    world,
    changed.filter(works),
    (edit) => ({ case: "change", value: { id: edit.id, content: contentOf(edit) } }),
    tag,
  );
  for (const ownTag of new Set(gone.map((edit) => edit.tag))) {
    const group = gone.filter((edit) => edit.tag === ownTag && works(edit));
    const added = await forEach(world, group, (edit) => ({ case: "add", value: contentOf(edit) }), ownTag);
    group.forEach(({ id }, index) => ids.set(id, added[index]));
  }

  const wanted = then.edits.filter(({ id }) => ids.has(id));
  const isEnabled = new Map(now.edits.map(({ id, enabled }) => [id, enabled]));
  const toggled = wanted.filter(({ id, enabled }) => enabled !== (isEnabled.get(id) ?? true));
  await forEach(
    world,
    toggled,
    ({ id, enabled }) => ({ case: enabled ? "enable" : "disable", value: byId(ids.get(id)!) }),
    tag,
  );
  const order = [...ids.keys()];
  const firstAmiss = wanted.findIndex(({ id }, index) => id !== order[index]);
  const misplaced = firstAmiss < 0 ? [] : wanted.slice(firstAmiss);
  await forEach(world, misplaced, ({ id }) => ({ case: "move", value: { edits: byId(ids.get(id)!) } }), tag);
}
