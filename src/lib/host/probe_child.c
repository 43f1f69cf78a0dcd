#include "lib/host/probe_child.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>

struct probe_child child_start(void)
{
	struct probe_child child = { fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w"), NULL };

	if (!child.parent || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		_exit(1);
	/* A crash is to leave no core file. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	return child;
}

void child_tell(const struct probe_child *child, const char *key, json_t *value)
{
	json_t *line = json_pack("{so}", key, value);

	json_dumpf(line, child->parent, JSON_COMPACT);
	fputc('\n', child->parent);
	fflush(child->parent);
	json_decref(line);
}

/* Not exit(): a library's destructors are one more place to hang. */
void child_finish(const struct probe_child *child)
{
	child_tell(child, "step", json_string("end"));
	fflush(stdout);
	_exit(0);
}

static void *found_or_finish(const struct probe_child *child, void *found)
{
	if (!found) {
		child_tell(child, "load_error", json_text(dlerror()));
		child_finish(child);
	}
	return found;
}

void child_load(struct probe_child *child, const char *const *names)
{
	child_tell(child, "step", json_string("dlopen"));
	while (*names && !child->library)
		child->library = dlopen(*names++, RTLD_LAZY);
	found_or_finish(child, child->library);
}

bool child_has(const struct probe_child *child, const char *function)
{
	return dlsym(child->library, function);
}

void *child_enter(const struct probe_child *child, const char *function)
{
	child_tell(child, "step", json_string(function));
	return found_or_finish(child, dlsym(child->library, function));
}
