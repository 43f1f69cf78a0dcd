# Stands in for CMake's finder, which wants nvcc and silently takes another toolkit when the one
# that was named has none. There is one include directory here, because some releases do not quote
# the list, and CUDA 13 with CMake 4.2 would give them two.
set(CUDAToolkit_FOUND TRUE)
set(CUDAToolkit_VERSION "${URPACK_SDK_VERSION}")
set(CUDAToolkit_INCLUDE_DIRS "${URPACK_SDK}/include")
set(CUDAToolkit_CUPTI_INCLUDE_DIR "${URPACK_SDK}/include")
set(CUDA_cuda_driver_LIBRARY "${URPACK_SDK}/lib/libcuda.so")
set(CUDA_nvml_LIBRARY "${URPACK_SDK}/lib/libnvidia-ml.so")
set_property(GLOBAL PROPERTY URPACK_CUDA_FOUND TRUE)

foreach(part cuda_driver nvml)
	if(NOT TARGET CUDA::${part})
		add_library(CUDA::${part} SHARED IMPORTED GLOBAL)
		set_target_properties(CUDA::${part} PROPERTIES
			IMPORTED_LOCATION "${CUDA_${part}_LIBRARY}"
			INTERFACE_INCLUDE_DIRECTORIES "${CUDAToolkit_INCLUDE_DIRS}")
	endif()
endforeach()
