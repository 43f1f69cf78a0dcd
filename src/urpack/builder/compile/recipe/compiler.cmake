# What the recipe asks of the compiler, in the words that each version knows.
set(URPACK_GCC "")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
	set(URPACK_GCC "${CMAKE_CXX_COMPILER_VERSION}")
endif()

# Upstream tries the compiler for each of these, and each try is a project of its own.
if(URPACK_GCC AND URPACK_GCC VERSION_GREATER_EQUAL 8)
	foreach(known CXX_HAS_FCF_PROTECTION_FULL CXX_HAS_FSTACK_CLASH_PROTECTION USING_LIBSTDCXX)
		set(${known} 1 CACHE INTERNAL "")
	endforeach()
endif()

# No path of this machine may reach the library.
function(urpack_hide_paths)
	set(option -ffile-prefix-map)
	# gcc 7 can map only the debug information, so its messages name the adapter for a file.
	if((URPACK_GCC AND URPACK_GCC VERSION_LESS 8) OR
	   (CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 8))
		set(option -fdebug-prefix-map)
		add_compile_options(-Wno-builtin-macro-redefined "-D__FILE__=\"${URPACK_TARGET}\"")
	endif()
	set(maps "${option}=${URPACK_WORK}/=")
	if(URPACK_PORTABLE)
		list(APPEND maps "${option}=${URPACK_PORTABLE}=conda")
	endif()
	add_compile_options(${maps})
	add_link_options(${maps})
endfunction()

# What distributions build with, whatever the source asks for and the compiler does by itself.
function(urpack_harden adapter)
	target_compile_options(${adapter} PRIVATE
		-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong)
	target_link_options(${adapter} PRIVATE "LINKER:-z,relro,-z,now,-z,noexecstack")
endfunction()

# Most of a compile is code generation, which gcc can spread over the processors at link time. It
# cuts the program up by size, so the number of jobs does not change the bytes. Distributions have
# relied on this since gcc 10.
function(urpack_generate_in_parallel adapter)
	if(NOT URPACK_GCC OR URPACK_GCC VERSION_LESS 10)
		return()
	endif()
	target_compile_options(${adapter} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-flto>")
	target_link_options(${adapter} PRIVATE -flto=${URPACK_JOBS} --param=lto-min-partition=3000 -w)
endfunction()
