/* Terrane's streamer and questions for engine plugins, in plain C. Link libterrane.
 * client/examples/game_loop.c uses it.
 *
 * A streamer is for one thread at a time. Only opening and closing wait. Text is UTF-8.
 *
 * Later versions add functions, constants, and fields at the ends of terrane_options, terrane_change and
 * terrane_status. The other structs never change. */
#ifndef TERRANE_H
#define TERRANE_H

#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define TERRANE_API
#elif defined(TERRANE_BUILDING_LIBRARY)
#define TERRANE_API __declspec(dllexport)
#else
#define TERRANE_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct terrane_streamer terrane_streamer;

/* Metres and seconds. x runs east and z south. */
typedef struct terrane_viewer {
  double x, z;
  double height_above_ground;
  double velocity_x, velocity_z;
} terrane_viewer;

enum { TERRANE_ADDED = 1, TERRANE_CHANGED = 2, TERRANE_REMOVED = 3 };

/* Numbered as in tiles.proto. */
enum {
  TERRANE_KIND_HEIGHT = 1,
  TERRANE_KIND_SPLAT = 2,
  TERRANE_KIND_VEGETATION = 3,
  TERRANE_KIND_WATER = 4,
  TERRANE_KIND_MASK = 5,
  TERRANE_KIND_NAV = 6,
  TERRANE_KIND_MESH = 7,
  TERRANE_KIND_COLLISION = 8,
  TERRANE_KIND_NAV_GEOMETRY = 9,
  TERRANE_KIND_COVER = 10,
  TERRANE_KIND_CONTROL = 11,
  TERRANE_KIND_COLOR = 12,
  TERRANE_KIND_FEATURES = 13,
  TERRANE_KIND_RAYS = 14, /* It has no arrays: terrane_cast_rays reads it. */
  TERRANE_KIND_VOLUME = 15
};

/* A tile that has come, has a new version, or has gone. Its feed and address name it. */
typedef struct terrane_change {
  int32_t type;
  int32_t kind;
  const char* feed;
  int64_t x, z;
  int32_t lod;
  int32_t samples;           /* Along each edge of its grids. */
  double corner_x, corner_z; /* North-west. Positions in the tile are relative to it. */
  double size;               /* Metres along its edge. */
  const char* key;
  const char* error; /* NULL, or why the tile has no data. */
} terrane_change;

/* What a tile can hold, and the type of each element. tiles.proto and meshes.proto give the meanings. */
enum {
  TERRANE_HEIGHTS = 1,      /* float */
  TERRANE_WEIGHTS = 2,      /* uint8_t, one for each surface at each sample */
  TERRANE_INSTANCES = 3,    /* terrane_instance */
  TERRANE_WATER_LEVELS = 4, /* float */
  TERRANE_WATER_DEPTHS = 5, /* float */
  TERRANE_FLOW_X = 6,       /* int8_t */
  TERRANE_FLOW_Z = 7,       /* int8_t */
  TERRANE_RIVER = 8,        /* float: x, level, z and width for each point. A tile has any number of these. */
  TERRANE_VALUES = 9,       /* uint8_t, of a mask or cover */
  TERRANE_PIXELS = 10,      /* uint8_t: red, green, blue and alpha for each sample */
  TERRANE_DETOUR_TILE = 11, /* uint8_t. Copy it for dtNavMesh::addTile. A tile has any number of these. */
  TERRANE_POSITIONS = 12,   /* float: x, y and z for each vertex */
  TERRANE_NORMALS = 13,     /* float, three for each vertex */
  TERRANE_UVS = 14,         /* float, two for each vertex */
  TERRANE_COLORS = 15,      /* uint8_t, four for each vertex */
  TERRANE_INDICES = 16,     /* uint32_t, three for each triangle */
  TERRANE_AREAS = 17,       /* uint8_t, one for each triangle */
  TERRANE_OBSTACLES = 18,   /* terrane_obstacle */
  TERRANE_FEATURES = 19,    /* terrane_feature */
  TERRANE_RAISED = 20, /* uint8_t, one for each instance: 1 if it has a height of its own, as in a cave */
  /* A volume has these, and positions, normals, colours and indices. */
  TERRANE_HOLES = 21,      /* uint32_t */
  TERRANE_SURFACES = 22,   /* uint8_t, one for each vertex */
  TERRANE_BARE = 23,       /* uint8_t, one for each vertex */
  TERRANE_DAYLIGHT = 24,   /* uint8_t, one for each vertex */
  TERRANE_POOL_CELLS = 25, /* uint32_t */
  TERRANE_POOL_LEVELS = 26 /* float */
};

typedef struct terrane_instance {
  uint64_t id;
  uint32_t species;
  float x, y, z, yaw, scale, tilt_x, tilt_z;
  uint32_t variant;
  float tint;
} terrane_instance;

/* Numbered as in meshes.proto. */
enum { TERRANE_SHAPE_CYLINDER = 1, TERRANE_SHAPE_BOX = 2 };

typedef struct terrane_obstacle {
  uint8_t shape;
  uint64_t id;
  float x, y, z, half_x, half_z, height, yaw;
  uint8_t raised; /* 1 if it has a height of its own, and 0 if it stands on the ground. */
} terrane_obstacle;

/* Numbered as in tiles.proto. */
enum {
  TERRANE_FEATURE_ROAD = 1,
  TERRANE_FEATURE_CHANNEL = 2,
  TERRANE_FEATURE_RIVER = 3,
  TERRANE_FEATURE_PLATFORM = 4,
  TERRANE_FEATURE_BRIDGE = 5,
  TERRANE_FEATURE_WATERFALL = 6,
  TERRANE_FEATURE_RAPIDS = 7,
  TERRANE_FEATURE_POOL = 8,
  TERRANE_FEATURE_CAVE_MOUTH = 9,
  TERRANE_FEATURE_CAVE_PASSAGE = 10,
  TERRANE_FEATURE_CAVE_CHAMBER = 11,
  TERRANE_FEATURE_ARCH = 12,
  TERRANE_FEATURE_OVERHANG = 13,
  TERRANE_FEATURE_SEA_CAVE = 14,
  TERRANE_FEATURE_TUNNEL = 15,
  TERRANE_FEATURE_SETTLEMENT = 16,
  TERRANE_FEATURE_PLOT = 17,
  TERRANE_FEATURE_FIELD = 18,
  TERRANE_FEATURE_FORD = 19
};

typedef struct terrane_feature {
  uint64_t id, road;
  int32_t kind;
  float width, thickness;
  const char* name;
  const float* line; /* x, y and z for each point. */
  size_t point_count;
  const float* slabs; /* x, y and z for each of the four corners of each. */
  size_t slab_count;
  const char* type;
  uint64_t from, to, settlement;
} terrane_feature;

/* In world metres. Ray and RayHit in query_service.proto explain these two. */
typedef struct terrane_ray {
  double from[3], to[3];
  int32_t water, ground_only;
  uint64_t ignore;
} terrane_ray;

enum {
  TERRANE_HIT_UNKNOWN = -1, /* The ray is not valid, or leaves the loaded tiles before it hits anything. */
  TERRANE_HIT_NOTHING = 0,
  TERRANE_HIT_GROUND = 1,
  TERRANE_HIT_WATER = 2,
  TERRANE_HIT_INSTANCE = 3,
  TERRANE_HIT_OBSTACLE = 4,
  TERRANE_HIT_PLATFORM = 5,
  TERRANE_HIT_BRIDGE = 6
};

typedef struct terrane_hit {
  int32_t what;
  int32_t surface, species; /* -1 for none. */
  float normal[3];
  double point[3];
  double distance;
  uint64_t id;
} terrane_hit;

typedef struct terrane_status {
  uint64_t revision;
  int32_t covered;   /* There is ground, however coarse, all the way to the view distance. */
  int32_t complete;  /* Nothing more is to come for these settings and viewers, at this revision. */
  int32_t edited;    /* The last poll has changes that are due to a change of the world. */
  int32_t described; /* The last poll brought a new terrane_world_json. */
  uint32_t pending_tiles;
  float scale; /* Less than 1 if the view has shrunk to fit the budget. */
  int32_t connected;
  int32_t error_code; /* The gRPC code that the last call ended with, or 0. The streamer keeps trying. */
  const char* error;
  uint64_t held_bytes;
  uint64_t received_bytes;
  int32_t waiting;        /* It is joining, and the server serves others first. */
  uint32_t joiners_ahead; /* How many of those are joining too. */
} terrane_status;

/* Start from all zeros. Only `size` and `settings_json` are needed. */
typedef struct terrane_options {
  size_t size;        /* sizeof(terrane_options), which tells later versions what fields you have. */
  const char* server; /* HOST:PORT, tls://HOST:PORT, or NULL for 127.0.0.1:7420. */
  /* A ViewSettings of stream_service.proto:
   *   {"feeds": [{"query": {"kind": "TILE_KIND_HEIGHT"}}], "view_distance": 4000}
   * Tiles are packed, and the budget is 1 GiB, unless it says otherwise. */
  const char* settings_json;
  const char* cache_directory; /* Keeps tiles between runs. */
  uint64_t cache_bytes;        /* 0 for 1 GiB. */
  const char* token;
  /* Setting any of these turns TLS on. */
  const char* ca_pem;          /* Who may vouch for the server, in place of the system's list. */
  const char* certificate_pem; /* These two are for a server that asks for client certificates. */
  const char* key_pem;
  /* Without TLS, a token goes only to loopback. 1 says that a tunnel or the like encrypts its way. */
  int64_t tls_ends_elsewhere;
  /* What `terrane bake -o` wrote, to stream in place of a server: a folder, or an http:// or https:// URL. */
  const char* baked;
} terrane_options;

/* Gives NULL on failure. The options and their texts need not outlive the call. */
TERRANE_API terrane_streamer* terrane_open(const terrane_options* options);
/* Takes NULL too. */
TERRANE_API void terrane_close(terrane_streamer* streamer);
/* Why this thread's last function to fail did so. */
TERRANE_API const char* terrane_last_error(void);

/* These give 0 on failure. A new token is used once the call ends, as it does when the old one expires. */
TERRANE_API int32_t terrane_set_token(terrane_streamer* streamer, const char* token);
TERRANE_API int32_t terrane_set_settings(terrane_streamer* streamer, const char* settings_json);
TERRANE_API int32_t terrane_set_viewers(terrane_streamer* streamer, const terrane_viewer* viewers,
                                        size_t count);

/* Takes what has changed, and gives the number of changes. Apply them all in one frame. It stops once it has
 * `enough_tiles`, or 0 for no limit, but never splits tiles that must be swapped together. */
TERRANE_API size_t terrane_poll(terrane_streamer* streamer, size_t enough_tiles);
/* Valid until the next poll. Removals come first. NULL past the end. */
TERRANE_API const terrane_change* terrane_change_at(const terrane_streamer* streamer, size_t index);
/* One of the change's arrays, or NULL if it has none such. `which` counts rivers or Detour tiles, and is
 * otherwise 0. The elements stay valid until the poll after the one that changes or removes the tile. */
TERRANE_API const void* terrane_array(const terrane_change* change, int32_t array, size_t which,
                                      size_t* count);

/* The height on the finest height tile that has been polled. Gives that tile's LOD, or -1 if there is none.
 */
TERRANE_API int32_t terrane_ground_at(const terrane_streamer* streamer, double x, double z, float* height);

/* What the server would answer, from the polled tiles of a TILE_KIND_RAYS feed. Fills in `count` hits, and
 * gives how many are not TERRANE_HIT_UNKNOWN. */
TERRANE_API size_t terrane_cast_rays(const terrane_streamer* streamer, const terrane_ray* rays, size_t count,
                                     terrane_hit* hits);

/* Valid until it is asked for again. */
TERRANE_API const terrane_status* terrane_get_status(terrane_streamer* streamer);
/* A World of world_service.proto, or NULL until a poll has brought it. Valid until the next poll. */
TERRANE_API const char* terrane_world_json(terrane_streamer* streamer);

/* Asks the server questions, and waits for the answers. It is for one thread at a time. */
typedef struct terrane_client terrane_client;

/* It uses the options' server and credentials. The timeout is for each call, and 0 means none. Gives NULL on
 * failure. */
TERRANE_API terrane_client* terrane_connect(const terrane_options* options, double timeout_seconds);
/* Takes NULL too. */
TERRANE_API void terrane_disconnect(terrane_client* client);
/* Makes any call that reads a world and has one reply, such as "QueryService/Find" or "PlaceService/Probe".
 * The request and the reply are JSON, as over HTTP. Gives NULL on failure. Valid until the client's next
 * call. */
TERRANE_API const char* terrane_call(terrane_client* client, const char* method, const char* request_json);

#ifdef __cplusplus
}
#endif

#endif /* TERRANE_H */
