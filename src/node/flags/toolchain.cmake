# Written by urpack flags. Give it to CMake as -DCMAKE_TOOLCHAIN_FILE=FILE.
# @COMMENT@

# It adds the GPUs' flags wherever the project asks for -fsycl.
set(CMAKE_CXX_COMPILER @LAUNCHER@)
set(IntelSYCL_DIR @CMAKE_DIRECTORY@ CACHE PATH "The directory of IntelSYCLConfig.cmake")

# find_package(IntelSYCL) runs a program, which needs oneAPI's libraries.
set(_oneapi_ur_libraries @LIBRARY_PATH@)
string(FIND "$ENV{LD_LIBRARY_PATH}" "${_oneapi_ur_libraries}" _oneapi_ur_at)
if("$ENV{LD_LIBRARY_PATH}" STREQUAL "")
  set(ENV{LD_LIBRARY_PATH} "${_oneapi_ur_libraries}")
elseif(_oneapi_ur_at EQUAL -1)
  set(ENV{LD_LIBRARY_PATH} "$ENV{LD_LIBRARY_PATH}:${_oneapi_ur_libraries}")
endif()
unset(_oneapi_ur_libraries)
unset(_oneapi_ur_at)

# So that a project finds the same toolkit, and can link to the driver on a node that has none.
string(REPLACE " " ";" _oneapi_ur_names @TOOLKIT_VARIABLES@)
foreach(_oneapi_ur_name IN LISTS _oneapi_ur_names)
  set(ENV{${_oneapi_ur_name}} @TOOLKIT@)
endforeach()
unset(_oneapi_ur_names)
if(NOT @STUB_DIRECTORY@ STREQUAL "")
  list(APPEND CMAKE_LIBRARY_PATH @STUB_DIRECTORY@)
  # This keeps the stub out of each program's run-time search path.
  list(APPEND CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES @STUB_DIRECTORY@)
endif()
