find_package(nanobind CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${binding_sources})
target_link_libraries(_core PRIVATE gromov)
gromov_unite_folders(_core)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION gromov COMPONENT python)
else()
  # A development build lands beside the Python sources, which then run in place.
  set_target_properties(_core PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/python/gromov)
endif()
