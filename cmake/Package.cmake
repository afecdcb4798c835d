# The Debian packages that `cpack` makes. scripts/package runs it.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Terrane project" CACHE STRING "The maintainer that the packages name")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL programs library development)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME terrane)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_RECOMMENDS gdal-bin)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION "The server, with its bundled worlds and viewer, and the command line.")
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_CONTROL_EXTRA
  "${PROJECT_SOURCE_DIR}/deploy/debian/postinst" "${PROJECT_SOURCE_DIR}/deploy/debian/prerm")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libterrane1)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The client's C interface, which engine plugins load.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libterrane-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The C++ client, the headers, the .proto files and a CMake package.")
string(JOIN ", " CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
  "libterrane1 (= ${PROJECT_VERSION})" libabsl-dev libcurl4-openssl-dev libgrpc++-dev libprotobuf-dev libssl-dev
  libzstd-dev protobuf-compiler-grpc zlib1g-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SUGGESTS librecast-dev)

include(CPack)
