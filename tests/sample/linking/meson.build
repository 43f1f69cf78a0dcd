# Meson's defaults: -O0 -g for the compiles alone, and a thin archive.
project('linking', 'c', 'cpp')
kernels = static_library('kernels', 'alone.cpp', 'uses.cpp', 'defines.cpp', cpp_args: '-fsycl')
executable('app', 'main.c', c_args: '-DCHECKS=check_alone() + check_uses()', link_with: kernels)
