// Forks of a world that players do not see.
import type { Revision } from "terrane/v1/common_pb";
import { WorldAdminService } from "terrane/v1/world_admin_service_pb";
import { call, exactly } from "./calls";

const STREAM_LEAVES_MILLISECONDS = 5000;

export async function forkPreview(world: string, revision?: Revision): Promise<string> {
  const request = { world, revision: revision && exactly(revision), preview: true };
  return (await call(WorldAdminService.method.forkWorld, request)).world;
}

/** If this fails, the preview expires by itself. */
export function dropPreview(world: string | undefined): void {
  if (!world) return;
  setTimeout(() => call(WorldAdminService.method.deleteWorld, { world }).catch(() => {}), STREAM_LEAVES_MILLISECONDS);
}
