# oneAPI's own UMF, from its headers and library alone: not every copy has CMake files, and when
# upstream misses them it goes on to download another UMF.
set(umf_FOUND TRUE)
set(umf_DIR "${URPACK_SDK}")

if(NOT TARGET umf::umf)
	add_library(umf::umf SHARED IMPORTED GLOBAL)
	add_library(umf::umf_headers INTERFACE IMPORTED GLOBAL)
	set_target_properties(umf::umf PROPERTIES IMPORTED_LOCATION "${URPACK_SDK}/lib/libumf.so")
	set_target_properties(umf::umf umf::umf_headers PROPERTIES
		INTERFACE_INCLUDE_DIRECTORIES "${URPACK_SDK}/include")
endif()
