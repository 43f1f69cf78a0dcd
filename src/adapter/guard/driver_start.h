/* What the guard needs of a backend. Its adapter/start.c defines it. */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

enum guard_start {
	GUARD_STARTED,
	GUARD_NO_DEVICE, /* no trouble: a login node has none */
	GUARD_FAILED
};

extern const struct guard_backend {
	const char *devices; /* "NVIDIA GPUs" */
	unsigned number; /* its ur_backend_t */
	/*
	 * Starts the driver before the source's own code does, which would tell of a failure in
	 * many lines and by a number. May be NULL.
	 */
	enum guard_start (*start)(char *cause, size_t room);
	/* Lets go of what start() took, once the source's code has its own hold. May be NULL. */
	void (*release)(void);
} guard_backend;

/*
 * Calls a function of the driver that gives 0 for success. It is looked up by name, so that the
 * guard adds nothing to what the adapter asks of a driver.
 */
#define GUARD_CALL(name, types, ...)                                                               \
	({                                                                                         \
		int(*function_) types = dlsym(RTLD_DEFAULT, name);                                 \
		function_ ? function_(__VA_ARGS__) : -1;                                           \
	})

/* Says it unless *said, and sets that. The line ends with the command that tells more. */
__attribute__((format(printf, 2, 3))) void guard_say(bool *said, const char *format, ...);
