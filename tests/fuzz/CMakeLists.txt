find_package(LibArchive REQUIRED)

# terrane_fuzzer(NAME dependency...)
# The program fuzz_NAME, from NAME.cc. Outside the `fuzz` preset it is a test that tries the target's seeds, and
# the inputs in cases/NAME, which once broke it.
function(terrane_fuzzer name)
  terrane_executable(fuzz_${name} SOURCES ${name}.cc PRIVATE terrane::fuzz_driver ${ARGN})
  add_dependencies(fuzzers fuzz_${name})
  if(TERRANE_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(fuzz_${name} PRIVATE -O0)
    file(GLOB cases CONFIGURE_DEPENDS cases/${name}/*)
    add_test(NAME Fuzz.${name} COMMAND fuzz_${name} ${cases})
  endif()
endfunction()

add_custom_target(fuzzers)
terrane_library(fuzz_driver SOURCES driver.cc PUBLIC terrane::shared_data)
target_compile_definitions(terrane_fuzz_driver PRIVATE $<$<BOOL:${TERRANE_FUZZ}>:TERRANE_FUZZ>)
terrane_library(fuzz_tiles SOURCES tiles.cc PUBLIC terrane::test_worlds)

terrane_fuzzer(archive spdlog::spdlog terrane::changes terrane::store terrane::fuzz_tiles)
terrane_fuzzer(bake terrane::client terrane::proto)
terrane_fuzzer(heightmap terrane::heightmaps terrane::step)
terrane_fuzzer(intake LibArchive::LibArchive terrane::heightmaps terrane::intake)
terrane_fuzzer(packed absl::strings terrane::codec terrane::packing terrane::ray)
terrane_fuzzer(recipe terrane::fuzz_tiles)
terrane_fuzzer(routes spdlog::spdlog terrane::changes terrane::http terrane::memory_world_store terrane::store
  terrane::fuzz_tiles terrane::tile_files)
terrane_fuzzer(trees terrane::split)
