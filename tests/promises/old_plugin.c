/* An engine plugin that was compiled with one release's header. It streams the promised world, and prints
 * what it reads through each struct of the C interface. Usage: old_plugin HOST:PORT */
#include <stdio.h>
#include <threads.h>

#include "terrane.h"

static const char* const kSettings =
    "{\"world\": \"promised\", \"view_distance\": 100, \"feeds\": ["
    "  {\"query\": {\"kind\": \"TILE_KIND_HEIGHT\"}},"
    "  {\"query\": {\"kind\": \"TILE_KIND_VEGETATION\"}, \"reach\": 10},"
    "  {\"query\": {\"kind\": \"TILE_KIND_NAV_GEOMETRY\"}, \"reach\": 10}]}";

static void Print(const terrane_change* change) {
  if (change->type != TERRANE_ADDED || change->x != 0 || change->z != 0 || change->lod != 0) return;
  size_t count = 0;
  const float* heights = terrane_array(change, TERRANE_HEIGHTS, 0, &count);
  if (heights != NULL) printf("tile of %g m, height %g\n", change->size, heights[8 * change->samples + 8]);
  const terrane_instance* trees = terrane_array(change, TERRANE_INSTANCES, 0, &count);
  for (size_t i = 0; trees != NULL && i < count; ++i) {
    if (trees[i].x == 33 && trees[i].z == 21) printf("tree of scale %g\n", trees[i].scale);
  }
  const terrane_obstacle* solids = terrane_array(change, TERRANE_OBSTACLES, 0, &count);
  for (size_t i = 0; solids != NULL && i < count; ++i) {
    if (solids[i].shape == TERRANE_SHAPE_BOX && solids[i].x == 12)
      printf("wall of %g by %g\n", 2 * solids[i].half_x, 2 * solids[i].half_z);
  }
}

int main(int argc, char** argv) {
  const terrane_options options = {
      .size = sizeof(terrane_options), .server = argc > 1 ? argv[1] : NULL, .settings_json = kSettings};
  terrane_streamer* streamer = terrane_open(&options);
  const terrane_viewer player = {.x = 32, .z = 32, .height_above_ground = 2};
  if (streamer == NULL || !terrane_set_viewers(streamer, &player, 1)) return 1;
  const terrane_status* status = NULL;
  do {
    thrd_sleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    const size_t changes = terrane_poll(streamer, 0);
    for (size_t i = 0; i < changes; ++i) Print(terrane_change_at(streamer, i));
    status = terrane_get_status(streamer);
  } while (!status->complete && status->error_code == 0);
  printf("revision %d, error %d\n", (int)status->revision, status->error_code);
  terrane_close(streamer);
  return 0;
}
