/* What the guard needs of a backend, whose start.c defines guard_backend, and what it offers. */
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
	const char *tool; /* the vendor's program that shows their state: "nvidia-smi"; or NULL */
	/*
	 * Starts the driver before the source's own code does, which would tell of a failure in
	 * many lines and by a number. May be NULL.
	 */
	enum guard_start (*start)(char *cause, size_t room);
	/* Lets go of what start() took, once the source's code has its own hold. May be NULL. */
	void (*release)(void);
} guard_backend;

/* A symbol of the adapter's dependencies, or NULL. Use this, never dlsym(RTLD_DEFAULT). */
void *guard_symbol(const char *name);

/*
 * Calls a function of the driver that gives 0 for success. It is looked up by name, so that the
 * guard adds nothing to what the adapter asks of a driver.
 */
#define GUARD_CALL(name, types, ...)                                                               \
	({                                                                                         \
		int(*function_) types = guard_symbol(name);                                        \
		function_ ? function_(__VA_ARGS__) : -1;                                           \
	})

/*
 * Writes one line to stderr unless *said, and sets that. It adds the command that tells more, where
 * one is installed. Safe in any thread, and whatever stderr is.
 */
__attribute__((format(printf, 2, 3))) void guard_say(bool *said, const char *format, ...);
