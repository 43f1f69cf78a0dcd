# Upstream wants only the interpreter, which urpack has found. CMake's own finder starts it a dozen
# times, and that is a quarter of the time to configure.
set(Python3_FOUND TRUE)
set(Python3_Interpreter_FOUND TRUE)
set(Python3_EXECUTABLE "${URPACK_PYTHON}")

if(NOT TARGET Python3::Interpreter)
	add_executable(Python3::Interpreter IMPORTED GLOBAL)
	set_target_properties(Python3::Interpreter PROPERTIES IMPORTED_LOCATION "${URPACK_PYTHON}")
endif()
