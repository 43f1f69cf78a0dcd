# Compiles the adapter as two translation units. Each of its files includes the same large headers,
# and parsing those again and again is most of a plain build. The division depends on the source
# alone, never on the number of processors, so that the bytes do not either.

# At the end of the file, so that line numbers stay as they are.
function(urpack_guard_headers directory)
	file(GLOB headers "${directory}/*.hpp")
	foreach(header IN LISTS headers)
		file(STRINGS "${header}" guards REGEX "^#[ \t]*(pragma[ \t]+once|ifndef)")
		if(NOT guards AND NOT IS_SYMLINK "${header}")
			file(APPEND "${header}" "\n#pragma once\n")
		endif()
	endforeach()
endfunction()

# The static library keeps its usage requirements, and the adapter takes over its sources.
function(urpack_absorb adapter library)
	get_target_property(directory ${library} SOURCE_DIR)
	get_target_property(sources ${library} SOURCES)
	foreach(source IN LISTS sources)
		# A relative path, alone or as the value of a $<condition:value>.
		string(REGEX REPLACE "^(\\$<.*>:)([^/$][^:]*>)$" "\\1${directory}/\\2" source "${source}")
		if(NOT source MATCHES "^[/$]")
			set(source "${directory}/${source}")
		endif()
		target_sources(${adapter} PRIVATE "${source}")
	endforeach()
	file(WRITE "${CMAKE_BINARY_DIR}/empty.cpp" "")
	set_property(TARGET ${library} PROPERTY SOURCES "${CMAKE_BINARY_DIR}/empty.cpp")
	urpack_guard_headers("${directory}")
endfunction()

# ur_print.hpp has twenty thousand lines that print every type of the API, and takes longer to parse
# than all the other headers together. An adapter prints only enumerations, so those printers stay.
# A source that prints more fails to compile, and gets the plain build.
function(urpack_trim_printers)
	file(GLOB header "${CMAKE_SOURCE_DIR}/include/ur_print.hpp"
		"${CMAKE_SOURCE_DIR}/include/*/ur_print.hpp")
	if(NOT EXISTS "${header}" OR IS_SYMLINK "${header}")
		return()
	endif()
	file(READ "${header}" text)
	string(REPLACE ";" "@END@" text "${text}")
	string(REGEX MATCHALL
		"operator<<\\([^,()]*,[ \n]*enum [^()]*\\) {[^{}]*({[^{}]*}[^{}]*)?}"
		printers "${text}")
	string(REGEX MATCHALL "\n#include [^\n]*" includes "${text}")
	if(NOT printers)
		return()
	endif()
	list(TRANSFORM printers PREPEND "\ninline std::ostream &")
	# With a hundred operators to choose from, each << is slow to compile.
	list(TRANSFORM printers REPLACE "([a-z]+) << (\"[^\"]*\")@END@"
		"urpack_print(\\1, \\2)@END@")
	string(JOIN "" text "#pragma once" ${includes}
		"\ninline void urpack_print(std::ostream &to, const char *text) { to << text@END@ }"
		${printers} "\n")
	string(REPLACE "@END@" ";" text "${text}")
	file(WRITE "${header}" "${text}")
endfunction()

# The first files, up to half of all the bytes, make one unit, and the rest the other.
function(urpack_divide adapter)
	get_target_property(directory ${adapter} SOURCE_DIR)
	get_target_property(sources ${adapter} SOURCES)
	list(TRANSFORM sources REPLACE "^\\$<.*>:([^:]*)>$" "\\1")
	list(FILTER sources INCLUDE REGEX "\\.cpp$")
	# The proxy is another project's, and shares no header with the adapter.
	list(REMOVE_ITEM sources "${XPTI_PROXY_SRC}")
	set(total 0)
	set(paths "")
	foreach(source IN LISTS sources)
		get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${directory}")
		if(EXISTS "${path}")
			file(SIZE "${path}" size)
			math(EXPR total "${total} + ${size}")
			list(APPEND paths "${path}")
		endif()
	endforeach()
	set(done 0)
	foreach(path IN LISTS paths)
		math(EXPR unit "2 * ${done} / (${total} + 1)")
		file(SIZE "${path}" size)
		math(EXPR done "${done} + ${size}")
		set_source_files_properties("${path}" TARGET_DIRECTORY ${adapter}
			PROPERTIES UNITY_GROUP "part${unit}")
	endforeach()
	set_target_properties(${adapter} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

function(urpack_use_unity adapter)
	get_target_property(directory ${adapter} SOURCE_DIR)
	urpack_guard_headers("${directory}")
	urpack_trim_printers()
	if(TARGET ur_common)
		urpack_absorb(${adapter} ur_common)
	endif()
	urpack_divide(${adapter})
	urpack_generate_in_parallel(${adapter})
	# A unit needs about 400 MB; collecting garbage on the way there gains nothing.
	target_compile_options(${adapter} PRIVATE
		"$<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>")
endfunction()
