add_subdirectory(base)
add_subdirectory(tile)
add_subdirectory(ray)
if(TERRANE_PARTS STREQUAL "client")
  return()
endif()

foreach(folder step formats generator recipe noise field image feature water mask height erosion climate biome surface
               volume settlement ecology environment mesh nav route sites edit pipeline)
  add_subdirectory(${folder})
endforeach()

# These loop over samples. GCC would turn their clamps between constants into nested branches, which take twice
# the vector instructions.
foreach(library noise field image feature mask height erosion water surface volume ecology)
  target_compile_options(terrane_${library} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-thread-jumps>)
endforeach()
