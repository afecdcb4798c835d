add_library(terrane_c SHARED boundary.cc calls.cc terrane.cc)
add_library(terrane::c ALIAS terrane_c)
terrane_configure(terrane_c)
target_link_libraries(terrane_c PRIVATE terrane::client terrane::codec)
target_include_directories(terrane_c INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>")
# An editor reloads its plugins, and protobuf and gRPC cannot be unloaded.
target_link_options(terrane_c PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:-z,nodelete")
set_target_properties(terrane_c PROPERTIES
  UNITY_BUILD OFF OUTPUT_NAME terrane SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

# This library, and engines' own, are made of these. Without the second flag, they would lose inlining in every
# program.
terrane_client_libraries(libraries)
foreach(library IN LISTS libraries)
  target_compile_options(${library} PRIVATE -fPIC -fno-semantic-interposition)
endforeach()
