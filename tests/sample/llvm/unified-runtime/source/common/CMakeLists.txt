# Trait: a static library, with one source behind a generator expression.
add_library(ur_common STATIC pool.cpp $<$<PLATFORM_ID:Linux,Darwin>:origin.cpp>)
target_include_directories(ur_common PUBLIC . "${PROJECT_SOURCE_DIR}/include"
	"${PROJECT_SOURCE_DIR}/include/unified-runtime")
target_link_libraries(ur_common PUBLIC umf::umf)
