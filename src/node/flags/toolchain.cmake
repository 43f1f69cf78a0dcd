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
