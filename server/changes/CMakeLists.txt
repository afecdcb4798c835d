terrane_library(changes
  SOURCES batch.cc copies.cc edit_filter.cc edit_forms.cc edit_report.cc felling.cc idle_carves.cc listings.cc
          recipe_changes.cc requests.cc upkeep.cc
  PUBLIC terrane::proto terrane::worlds
  PRIVATE absl::strings fmt::fmt terrane::intake)
