# An ordinary SYCL project: it names no GPU, toolkit or compiler. docs/compile.md tells how the
# module or the toolchain file from 'urpack flags' supplies those.
#
#   module load sycl-gpu
#   cmake -S . -B build && cmake --build build && build/check-devices
cmake_minimum_required(VERSION 3.20)
project(check-devices LANGUAGES C CXX)

find_package(IntelSYCL REQUIRED)

add_executable(check-devices main.cpp sum.cpp number.c)
target_compile_features(check-devices PRIVATE cxx_std_17)
add_sycl_to_target(TARGET check-devices SOURCES main.cpp)
