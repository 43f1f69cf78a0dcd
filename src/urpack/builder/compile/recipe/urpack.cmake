# Included after upstream's project() call. It leaves upstream's CMake files in charge, and adjusts
# the adapter's target once they have defined it. The source tree is a private copy.
#
#   URPACK_BACKEND        the backend's name
#   URPACK_WORK           holds sdk/{include,lib}, and gets out/
#   URPACK_SDK_VERSION    of the vendor's SDK, such as 12.4; unset where it has none
#   URPACK_PYTHON         the interpreter for upstream's scripts
#   URPACK_PORTABLE       the conda prefix of a portable build, else empty
#   URPACK_SEARCH_PATH    the adapter's RPATH
#   URPACK_HWLOC          the soname of the hwloc that UMF needs, else empty
#   URPACK_JOBS           how many compilers may run at a time
#   URPACK_SYSTEM_HEADERS, URPACK_OWN_LIBSTDCXX, URPACK_UNITY, URPACK_DEBUG_SYMBOLS   booleans
include_guard(GLOBAL)

# Not every compiler has a use for this, and an unused option is an error.
set(URPACK_JOBS "${URPACK_JOBS}")
set(URPACK_RECIPE "${CMAKE_CURRENT_LIST_DIR}")
set(URPACK_SDK "${URPACK_WORK}/sdk")
set(URPACK_TARGET "ur_adapter_${URPACK_BACKEND}")
list(PREPEND CMAKE_MODULE_PATH "${URPACK_RECIPE}")
include("${URPACK_RECIPE}/compiler.cmake")
include("${URPACK_RECIPE}/unity.cmake")
include("${URPACK_RECIPE}/guard.cmake")

# Settings that only some releases read, so that it is no error if one goes unused.
function(urpack_preset name value)
	set(${name} "${value}" CACHE STRING "" FORCE)
endfunction()
urpack_preset(FETCHCONTENT_FULLY_DISCONNECTED ON)
urpack_preset(PYTHON_EXECUTABLE "${URPACK_PYTHON}")
urpack_preset(UR_BUILD_XPTI_LIBS OFF)
urpack_preset(XPTI_INCLUDES "${CMAKE_SOURCE_DIR}/../xpti/include")
urpack_preset(XPTI_PROXY_SRC "${CMAKE_SOURCE_DIR}/../xpti/src/xpti_proxy.cpp")
urpack_preset(UR_STATIC_ADAPTER_L0 OFF)
urpack_preset(UR_STATIC_ADAPTER_L0_V2 OFF)

# The backend's own settings. It may define urpack_adjust_for_backend(TARGET).
include("${URPACK_RECIPE}/backend.cmake")

# Nothing is installed, and upstream's export rules object to the changes made below.
macro(install)
endmacro()

# The loader and the mock adapter are not built, and take a quarter of the time to configure.
if(URPACK_UNITY)
	macro(add_subdirectory directory)
		if("${directory}" STREQUAL "loader")
			add_custom_target(ur_loader)
		elseif(NOT "${directory}" STREQUAL "mock")
			_add_subdirectory(${ARGV})
		endif()
	endmacro()
endif()

urpack_hide_paths()
add_compile_options(-pipe)
if(URPACK_SYSTEM_HEADERS)
	add_compile_options(-idirafter/usr/include)
endif()
if(URPACK_DEBUG_SYMBOLS)
	add_compile_options(-g)
endif()

function(urpack_add_output)
	set(library "$<TARGET_FILE:${URPACK_TARGET}>")
	set(commands COMMAND "${CMAKE_OBJCOPY}" --strip-unneeded "${library}"
		"${URPACK_WORK}/out/$<TARGET_FILE_NAME:${URPACK_TARGET}>")
	if(URPACK_DEBUG_SYMBOLS)
		list(APPEND commands COMMAND "${CMAKE_OBJCOPY}" --only-keep-debug "${library}"
			"${URPACK_WORK}/out/debug")
	endif()
	file(MAKE_DIRECTORY "${URPACK_WORK}/out")
	add_custom_target(urpack-adapter ${commands} VERBATIM)
	add_dependencies(urpack-adapter ${URPACK_TARGET})
endfunction()

# Intel's UMF has a RUNPATH, so the dynamic linker does not use the adapter's search path for UMF's
# hwloc. The adapter therefore needs hwloc itself. It calls nothing of it, so an empty one will do.
function(urpack_need_hwloc adapter)
	file(WRITE "${URPACK_WORK}/hwloc.c" "typedef int empty;\n")
	add_library(empty-hwloc SHARED "${URPACK_WORK}/hwloc.c")
	set_target_properties(empty-hwloc PROPERTIES PREFIX "" OUTPUT_NAME "${URPACK_HWLOC}" SUFFIX "")
	set_property(TARGET ${adapter} APPEND PROPERTY LINK_LIBRARIES
		-Wl,--push-state,--no-as-needed empty-hwloc -Wl,--pop-state)
endfunction()

function(urpack_adjust)
	if(NOT TARGET ${URPACK_TARGET})
		message(FATAL_ERROR "this source has no ${URPACK_BACKEND} adapter")
	endif()
	# Last on the command line, so these win. Warnings are upstream's business, and cost time.
	target_compile_options(${URPACK_TARGET} PRIVATE -w -fdiagnostics-color=never)
	# Left alone, CMake adds the stubs' and the build's directories to the search path. It is an
	# RPATH, not a RUNPATH: only then does the loader's own search path count for UMF as well.
	set_target_properties(${URPACK_TARGET} PROPERTIES
		BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${URPACK_SEARCH_PATH}"
		INSTALL_RPATH_USE_LINK_PATH OFF)
	target_link_options(${URPACK_TARGET} PRIVATE
		"LINKER:-z,defs,--as-needed,--build-id=sha1,--disable-new-dtags")
	urpack_harden(${URPACK_TARGET})
	if(URPACK_HWLOC)
		urpack_need_hwloc(${URPACK_TARGET})
	endif()
	if(URPACK_OWN_LIBSTDCXX)
		target_link_options(${URPACK_TARGET} PRIVATE -static-libstdc++)
	endif()
	if(COMMAND urpack_adjust_for_backend)
		urpack_adjust_for_backend(${URPACK_TARGET})
	endif()
	urpack_add_guard(${URPACK_TARGET})
	if(URPACK_UNITY)
		urpack_use_unity(${URPACK_TARGET})
	endif()
	urpack_add_output()
endfunction()

cmake_language(DEFER CALL urpack_adjust)
