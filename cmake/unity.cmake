# Parsing Eigen and instantiating its templates is most of a build, and a unit does that only once.
function(gromov_unite_folders target)
  # Relocatable units let ccache serve a build in another folder.
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD ${GROMOV_UNITY} UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
