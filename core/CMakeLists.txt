# Compiles each folder as one file, which takes a fifth of the time from cold. The slow checks use it.
if(TERRANE_UNITY_CORE)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

add_subdirectory(base)
add_subdirectory(tile)
if(TERRANE_PARTS STREQUAL "client")
  return()
endif()

add_subdirectory(step)
add_subdirectory(formats)
add_subdirectory(recipe)
add_subdirectory(noise)
add_subdirectory(mask)
add_subdirectory(height)
add_subdirectory(water)
add_subdirectory(climate)
add_subdirectory(biome)
add_subdirectory(surface)
add_subdirectory(ecology)
add_subdirectory(environment)
add_subdirectory(mesh)
add_subdirectory(nav)
add_subdirectory(edit)
add_subdirectory(pipeline)

# These loop over samples. GCC would turn their clamps between constants into nested branches, which take twice
# the vector instructions.
foreach(library noise mask height water surface ecology)
  target_compile_options(terrane_${library} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps>)
endforeach()
