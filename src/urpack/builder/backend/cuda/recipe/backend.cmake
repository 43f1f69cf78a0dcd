# FindCUDAToolkit.cmake, beside this file, hands upstream the toolkit that urpack chose.
function(urpack_adjust_for_backend target)
	get_property(asked GLOBAL PROPERTY URPACK_CUDA_FOUND)
	if(NOT asked)
		message(FATAL_ERROR "this source finds CUDA in a way that urpack cannot direct")
	endif()
	string(REPLACE "." ";" parts "${URPACK_SDK_VERSION}")
	list(GET parts 0 major)
	list(GET parts 1 minor)
	target_compile_definitions(${target} PRIVATE
		URPACK_CUDA_MAJOR=${major} URPACK_CUDA_MINOR=${minor})
	target_compile_options(${target} PRIVATE
		"$<$<COMPILE_LANGUAGE:CXX>:-include${URPACK_RECIPE}/cuda_compat.hpp>")
endfunction()
