find_package(Recast REQUIRED)

# Optimised, since benchmarks time it and tests lean on it.
terrane_library(nav_oracles
  SOURCES hazards.cc nav_worlds.cc path_trial.cc plain_recast.cc stock_navmesh.cc
  PUBLIC terrane::pipeline Recast::Detour
  PRIVATE Recast::Recast terrane::test_worlds)

terrane_test(nav_test
  SOURCES against_recast_test.cc clearance_test.cc find_path_test.cc levels_property_test.cc levels_test.cc
          live_navmesh_test.cc mesh_test.cc nav_property_test.cc nav_tile_test.cc
          long_path_test.cc sites_test.cc walkable_test.cc
  PRIVATE fmt::fmt terrane::live_navmesh terrane::nav_oracles)
