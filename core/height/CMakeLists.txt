terrane_library(height SOURCES *.cc PUBLIC terrane::mask terrane::water)
# Beside the other files, GCC 12 gives their clamps more vector instructions.
set_source_files_properties(canvas.cc stamp_shapes.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
