terrane_library(recipe_files
  SOURCES followed_files.cc recipe_files.cc
  PUBLIC terrane::changes
  PRIVATE absl::strings fmt::fmt spdlog::spdlog terrane::intake terrane::log terrane::named_file terrane::support
          terrane::toml)
# The bundled recipes are part of the program, so that it runs from any directory.
terrane_embed(terrane_recipe_files bundled_recipes.inc "${PROJECT_SOURCE_DIR}/worlds/*.toml")
