terrane_library(pipeline
  SOURCES changed_places.cc edit_keys.cc features_step.cc for_readers.cc
          image_steps.cc landforms.cc mesh_steps.cc nav_steps.cc obstacles.cc place_steps.cc recipe_shift.cc reference.cc
          slabs.cc terrain.cc tile_steps.cc vegetation_steps.cc world.cc
  PUBLIC terrane::ecology terrane::edit terrane::environment terrane::erosion terrane::nav terrane::surface
         terrane::route terrane::sites terrane::water)
target_sources(terrane_pipeline PRIVATE guess_steps.cc route_steps.cc site_steps.cc)
