# The runtime library, for add_subdirectory or FetchContent. Link the target rs4gc::runtime.
cmake_minimum_required(VERSION 3.16)
project(rs4gc_runtime LANGUAGES C)

find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(rs4gc_runtime STATIC ${sources})
add_library(rs4gc::runtime ALIAS rs4gc_runtime)
target_include_directories(rs4gc_runtime PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_features(rs4gc_runtime PRIVATE c_std_11)
target_link_libraries(rs4gc_runtime PUBLIC Threads::Threads)
# A collector may be a shared library.
set_target_properties(rs4gc_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
# A walk starts in the library's own frames, whatever flags the rest of the build has.
target_compile_options(rs4gc_runtime PRIVATE $<$<C_COMPILER_ID:GNU,Clang>:-fasynchronous-unwind-tables>)
