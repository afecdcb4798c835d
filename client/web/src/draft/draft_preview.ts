import { create } from "@bufbuild/protobuf";
import { type Problem, ProblemSchema, type Revision } from "terrane/v1/common_pb";
import { EditService } from "terrane/v1/edit_service_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { call, Code, hasCode } from "../api/calls";
import { forkPreview } from "../api/previews";
import { adding, firstBatch, imageList, type Operation, type Recipe, sameRecipe, type Stroke, type Work } from "./work";

/** A fork of the published world that is kept like a draft: with its recipe, and its strokes as edits. */
export class DraftPreview {
  warnings: Problem[] = [];
  /** The number of the fork's own newest revision. */
  revision: bigint;
  private recipe?: Recipe;
  private recipeErrors: Problem[] = [];
  private readonly applied: { stroke: Stroke; ids: bigint[]; problem?: string }[] = [];

  private constructor(
    readonly name: string,
    readonly forkedAt: Revision,
  ) {
    this.revision = forkedAt.number;
  }

  static async fork(world: string, revision: Revision): Promise<DraftPreview> {
    return new DraftPreview(await forkPreview(world, revision), revision);
  }

  get errors(): Problem[] {
    const refused = this.applied.filter(({ problem }) => problem);
    return this.recipeErrors.concat(
      refused.map(({ stroke, problem }) =>
        create(ProblemSchema, { key: `The stroke "${stroke.label}"`, message: problem }),
      ),
    );
  }

  refuses(stroke: Stroke): boolean {
    return this.applied.some((one) => one.stroke === stroke && one.problem);
  }

  /** If it throws, there is no knowing what the fork holds. */
  async show({ recipe, strokes }: Work): Promise<void> {
    const isNew = !this.recipe || !sameRecipe(recipe, this.recipe);
    if (isNew) await this.put(recipe);
    const stale = this.applied.findIndex(({ stroke, problem }, i) => stroke !== strokes[i] || (problem && isNew));
    for (const { ids } of stale < 0 ? [] : this.applied.splice(stale).reverse()) {
      await this.apply(
        ids.map((value) => ({ operation: { case: "remove", value: { choice: { case: "id", value } } } })),
      );
    }
    while (this.applied.length < strokes.length) await this.add(firstBatch(strokes.slice(this.applied.length)));
  }

  private async put(recipe: Recipe): Promise<void> {
    const request = { world: this.name, recipe: recipe.text, images: imageList(recipe), errorsInReply: true };
    const { errors, warnings, revision } = await call(WorldAdminService.method.putWorld, request);
    [this.recipe, this.recipeErrors, this.warnings] = [recipe, errors, warnings];
    this.revision = revision?.number ?? this.revision;
  }

  private async add(strokes: Stroke[]): Promise<void> {
    try {
      const ids = await this.apply(strokes.map(adding));
      for (const stroke of strokes) this.applied.push({ stroke, ids: ids.splice(0, stroke.editCount) });
    } catch (error) {
      if (!hasCode(error, Code.invalidArgument)) throw error;
      if (strokes.length > 1) for (const stroke of strokes) await this.add([stroke]);
      else this.applied.push({ stroke: strokes[0], ids: [], problem: error.message.split("\n")[0] });
    }
  }

  private async apply(operations: Operation[]): Promise<bigint[]> {
    if (operations.length === 0) return [];
    const { added, revision } = await call(EditService.method.applyEdits, { world: this.name, operations });
    this.revision = revision!.number;
    return added.map(({ id }) => id);
  }
}
