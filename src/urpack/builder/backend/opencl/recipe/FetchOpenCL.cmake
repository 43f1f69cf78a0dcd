# From oneAPI 2026, the source includes a module of this name, which would download OpenCL.
if(NOT TARGET OpenCL-Headers)
	add_library(OpenCL-Headers INTERFACE IMPORTED GLOBAL)
	target_include_directories(OpenCL-Headers INTERFACE "${UR_OPENCL_INCLUDE_DIR}")
	target_compile_definitions(OpenCL-Headers INTERFACE
		CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
endif()
set(OpenCL_INCLUDE_DIR "${UR_OPENCL_INCLUDE_DIR}")
set(OpenCL_LIBRARY "${UR_OPENCL_ICD_LOADER_LIBRARY}")
