# Debian's nearest thing to a Mac's compiler. 16 is the first libc++ with all of <ranges>.
set(CMAKE_CXX_COMPILER clang++-16)
set(CMAKE_CXX_FLAGS_INIT "-stdlib=libc++ -include \"${CMAKE_CURRENT_LIST_DIR}/mac_integers.h\"")
# Sorting and selection shuffle whatever the standard leaves open, so no result can rest on it.
string(JOIN " " CMAKE_CXX_FLAGS_DEBUG_INIT -D_LIBCPP_ENABLE_ASSERTIONS=1
       -D_LIBCPP_DEBUG_RANDOMIZE_UNSPECIFIED_STABILITY
       -D_LIBCPP_DEBUG_RANDOMIZE_UNSPECIFIED_STABILITY_SEED=1
       "-fsanitize-ignorelist=\"${CMAKE_CURRENT_LIST_DIR}/foreign_code.txt\"")
# Debian's compiled GoogleTest is for libstdc++.
set(FETCHCONTENT_SOURCE_DIR_GOOGLETEST /usr/src/googletest CACHE PATH "")
