#include "lib/backend/mend.h"

/* The map of all earlier nodes was copied for each new one. */
const struct mend mend_graph_finalize = {
	.name = "graph-finalize",
	.summary =
		"Finalising a graph takes time in proportion to its kernels, not to their square",
	.edits = { { "command_buffer.cpp", "auto (SyncPoints =)", "const auto &\\1", false } },
	.cured = "auto *& *SyncPoints",
};

/* A smaller size stays allowed: a null buffer is set again with a size of 0. */
const struct mend mend_argument_size = {
	.name = "argument-size",
	.summary = "A kernel argument that is set again with a larger size is refused, where it "
		   "overran the heap",
	.edits = { { "kernel.hpp", "std::memcpy\\(ArgPointers\\[Index]",
		     "if (Size > ParamSizes[Index]) "
		     "throw UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE; \\0",
		     false } },
	.cured = "if \\(Size (!=|>) ParamSizes",
};

/* A string, because the driver reads text such as PTX up to a NUL. */
const struct mend mend_program_binary = {
	.name = "program-binary",
	.summary = "A program keeps a copy of its binary, where it read the caller's memory later",
	.edits = { { "program.hpp", "const char \\*Binary;", "\\0 std::string urpack_binary;",
		     false },
		   { "program.cpp", "(Binary =) Source;",
		     "\\1 Source ? urpack_binary.assign(Source, Length).c_str() : nullptr;",
		     false } },
	.cured = "(vector<[a-z0-9_]+>|string) Binary;",
};
