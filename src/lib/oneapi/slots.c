#include "lib/oneapi/slots.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "adapter/fit/function_tables.h"
#include "lib/base/process.h"
#include "lib/base/text.h"

enum {
	SECONDS = 20
};

typedef int table_function(unsigned api_version, void **table);

/* Shared with the child, which may crash at any point. */
struct experiment {
	slots_locator *locate;
	const void *library;
	struct names functions;
	void *slots[GUARD_MOST_TABLES][GUARD_MOST_SLOTS];
	char failure[512]; /* the child empties it last */
};

/* A library accepts only its own API version, 0.N today, and does not say which that is. */
static void fill(table_function *function, void **table)
{
	for (unsigned major = 0; function && major < 4; major++)
		for (unsigned minor = 0; minor < 64; minor++)
			if (function(major << 16 | minor, table) == 0)
				return;
}

static void fill_in_child(void *data)
{
	struct experiment *shared = data;
	void *addresses[GUARD_MOST_TABLES] = { 0 };

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });

	const char *failure = shared->locate(shared->library, shared->functions, addresses);

	for (size_t i = 0; !failure && i < shared->functions.count; i++)
		fill(addresses[i], shared->slots[i]);
	snprintf(shared->failure, sizeof(shared->failure), "%s", failure ?: "");
	/* Not _exit(), to which the sanitizers add system calls. */
	syscall(SYS_exit_group, 0);
}

static const char *map_of(struct pool *pool, void *const *slots)
{
	char map[GUARD_MOST_SLOTS];
	size_t size = 0;

	for (size_t i = 0; i < GUARD_MOST_SLOTS; i++) {
		map[i] = slots[i] ? 'x' : '-';
		size = slots[i] ? i + 1 : size;
	}
	return pool_copy(pool, map, size);
}

struct measurement slots_measure(struct pool *pool, struct names tables, slots_locator *locate,
				 const void *library)
{
	struct experiment *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct process child = { .function = fill_in_child,
				 .function_data = shared,
				 .time_limit = SECONDS };
	struct measurement found = { 0 };
	struct process_result result;
	struct error err;

	if (shared == MAP_FAILED)
		return (struct measurement){ .failure = "there is no memory for it" };
	*shared = (struct experiment){ locate, library,
				       .failure = "its table functions did not run to their end" };
	FOR_EACH(table, tables)
		names_add(pool, &shared->functions,
			  text_format(pool, "urGet%sProcAddrTable", *table));
	names_add(pool, &child.argv, "a child process");
	if (tables.count > GUARD_MOST_TABLES)
		found.failure = "it has too many tables";
	else if (!process_run(pool, &child, &result, &err))
		found.failure = text_copy(pool, err.cause);
	else if (shared->failure[0])
		found.failure = pool_copy(pool, shared->failure, sizeof(shared->failure));
	for (size_t i = 0; !found.failure && i < tables.count; i++) {
		const char *map = map_of(pool, shared->slots[i]);

		if (*map)
			LIST_ADD(pool, found.maps, { tables.items[i], map });
	}
	munmap(shared, sizeof(*shared));
	return found;
}

static const char *locate_in_loader(const void *path, struct names functions, void **addresses)
{
	void *loader = dlopen(path, RTLD_LAZY);

	if (!loader)
		return dlerror();
	for (size_t i = 0; i < functions.count; i++)
		addresses[i] = dlsym(loader, functions.items[i]);
	return NULL;
}

struct measurement slots_of_loader(struct pool *pool, const char *path, struct names tables)
{
	return slots_measure(pool, tables, locate_in_loader, path);
}
