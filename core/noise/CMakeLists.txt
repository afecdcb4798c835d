find_package(hwy REQUIRED)

terrane_library(noise SOURCES *.cc PUBLIC terrane::recipe PRIVATE absl::fixed_array terrane::simd)
# These include themselves once for each instruction set.
set_source_files_properties(grid_kernel.cc point_kernel.cc rounding.cc simd.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What a folder with Highway kernels links. SSSE3 would add a build of every kernel for CPUs from before 2008.
add_library(terrane_simd INTERFACE)
add_library(terrane::simd ALIAS terrane_simd)
target_link_libraries(terrane_simd INTERFACE hwy::hwy)
target_compile_definitions(terrane_simd INTERFACE
  HWY_COMPILE_ALL_ATTAINABLE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
