# Puts the guard between the loader and the source's table functions, which are renamed for it.
# urpack has written the guard's files into URPACK_WORK/guard.
enable_language(C)

# From oneAPI 2025.3 every handle points at a copy of the tables, which must lie as the loader's do.
function(urpack_redirect_handles adapter)
	get_target_property(directory ${adapter} SOURCE_DIR)
	get_target_property(sources ${adapter} SOURCES)
	list(FILTER sources INCLUDE REGEX "\\.cpp$")
	foreach(source IN LISTS sources)
		get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${directory}")
		file(READ "${source}" text)
		string(REGEX REPLACE "ddi_getter::value\\(\\)[ \t\r\n]*{"
			"\\0 return reinterpret_cast<const ur_dditable_t *>(urpack_dispatch);"
			redirected "${text}")
		if(NOT redirected STREQUAL text)
			file(REMOVE "${source}")
			file(WRITE "${source}" "${redirected}")
			return()
		endif()
	endforeach()
	file(STRINGS "${URPACK_WORK}/guard/renames.h" old_tables REGEX urGetGlobalProcAddrTable)
	if(NOT old_tables)
		message(FATAL_ERROR "this source gives its handles their tables in a way that urpack "
			"cannot guard")
	endif()
endfunction()

function(urpack_add_guard adapter)
	set(guard "${URPACK_WORK}/guard")
	urpack_redirect_handles(${adapter})
	file(APPEND "${guard}/renames.h" "extern \"C\" void *urpack_dispatch[];\n")
	target_compile_options(${adapter} PRIVATE
		"$<$<COMPILE_LANGUAGE:CXX>:-include${guard}/renames.h>")
	target_sources(${adapter} PRIVATE "${guard}/unit.c")
	# It runs once, so the time to compile it counts for more than its speed. GUARD_EXPORT needs
	# tail calls.
	set(options -std=gnu11 -D_GNU_SOURCE -O1 -foptimize-sibling-calls -fvisibility=hidden)
	set_source_files_properties("${guard}/unit.c" TARGET_DIRECTORY ${adapter} PROPERTIES
		SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
		COMPILE_OPTIONS "${options};-iquote${guard}")
	target_link_options(${adapter} PRIVATE -pthread)
	set_property(TARGET ${adapter} APPEND PROPERTY LINK_LIBRARIES ${CMAKE_DL_LIBS})
	target_link_options(${adapter} PRIVATE "LINKER:--version-script=${guard}/exports.map")
endfunction()
