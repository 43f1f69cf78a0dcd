# A small CUDA adapter that works on the mock driver, written against a runtime's real ur_api.h. It
# has upstream's faults, each marked "Fault", and the identifiers that edit mends look for.
# tests/support/mended.py puts it in the place of the sample source's, and gives a slot to each
# function that a file here defines.
find_package(CUDAToolkit REQUIRED)
file(GLOB sources *.cpp)
add_library(ur_adapter_cuda SHARED ${sources})
set_target_properties(ur_adapter_cuda PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_libraries(ur_adapter_cuda PRIVATE ur_common CUDA::cuda_driver CUDA::nvml)
target_link_options(ur_adapter_cuda PRIVATE
	"LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../adapter.map")
