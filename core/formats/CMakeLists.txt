find_package(ICU REQUIRED COMPONENTS uc)
find_package(JPEG REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(TinyGLTF REQUIRED)
find_path(utf8proc_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(utf8proc_LIBRARY utf8proc REQUIRED)

terrane_library(text
  SOURCES text.cc
  PUBLIC terrane::base
  PRIVATE absl::strings fmt::fmt ICU::uc "${utf8proc_LIBRARY}")
target_include_directories(terrane_text SYSTEM PRIVATE "${utf8proc_INCLUDE_DIR}")

terrane_library(png SOURCES png_codec.cc PUBLIC terrane::base PRIVATE absl::strings PNG::PNG)

# Writers and decoders are apart so that what only writes links no image library but libpng.
terrane_library(writers
  SOURCES gltf_writer.cc obj_writer.cc
  PUBLIC terrane::png terrane::tile
  PRIVATE absl::strings fmt::fmt TinyGLTF::TinyGLTF)

terrane_library(heightmaps
  SOURCES asc_decoder.cc bundle.cc exr_decoder.cc geotiff.cc heightmap.cc jpeg_decoder.cc length_units.cc map_frame.cc
          mosaic.cc png_decoder.cc raster.cc raw_decoder.cc tiff_decoder.cc tiled_build.cc
  PUBLIC terrane::tile
  PRIVATE absl::strings fmt::fmt JPEG::JPEG OpenEXR::OpenEXR terrane::png terrane::text TIFF::TIFF)

add_subdirectory(toml)
