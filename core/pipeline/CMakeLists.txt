terrane_library(pipeline SOURCES *.cc
  PUBLIC terrane::ecology terrane::edit terrane::environment terrane::erosion terrane::nav terrane::ray terrane::route
         terrane::settlement terrane::sites terrane::surface terrane::water)
