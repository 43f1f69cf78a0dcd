# Adds the mends to the adapter. urpack has written them into urpack/ in the adapter's directory,
# and the adapter's CMakeLists.txt ends by including this file.
set(mends "${CMAKE_CURRENT_SOURCE_DIR}/urpack")
# A mend includes the source's own headers, and its backend's shared headers, by their bare names.
target_include_directories(${URPACK_TARGET} PRIVATE
	"${mends}" "${mends}/adapter/shared/${URPACK_BACKEND}")
target_compile_options(${URPACK_TARGET} PRIVATE
	"$<$<COMPILE_LANGUAGE:CXX>:-iquote${CMAKE_CURRENT_SOURCE_DIR}>")

if(EXISTS "${mends}/urpack-mends.cpp")
	target_sources(${URPACK_TARGET} PRIVATE "${mends}/urpack-mends.cpp")
	target_compile_options(${URPACK_TARGET} PRIVATE
		"$<$<COMPILE_LANGUAGE:CXX>:-include${mends}/urpack-redirects.hpp>")
	# The wrappers are compiled on their own, so that their calls of the driver are not redirected.
	set_source_files_properties("${mends}/urpack-mends.cpp" PROPERTIES
		SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS URPACK_MENDS_UNIT)
endif()
