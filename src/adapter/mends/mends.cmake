# Adds the function mends to the adapter. Where there are any, urpack has written them into urpack/
# in the adapter's directory, and the adapter's CMakeLists.txt ends by including this file.
set(mends "${CMAKE_CURRENT_SOURCE_DIR}/urpack")
target_include_directories(${URPACK_TARGET} PRIVATE "${mends}")
target_sources(${URPACK_TARGET} PRIVATE "${mends}/urpack-mends.cpp")
target_compile_options(${URPACK_TARGET} PRIVATE
	"$<$<COMPILE_LANGUAGE:CXX>:-include${mends}/urpack-redirects.hpp>")
# On its own, so that it sees nothing of the source's and its calls are not redirected. A mend that
# serves both backends includes the backend's part of it by the bare name.
set_source_files_properties("${mends}/urpack-mends.cpp" PROPERTIES
	SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS URPACK_MENDS_UNIT
	INCLUDE_DIRECTORIES "${mends}/adapter/${URPACK_BACKEND}/mends")
