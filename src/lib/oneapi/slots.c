#include "lib/oneapi/slots.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "adapter/fit/description.h"
#include "lib/base/text.h"
#include "lib/oneapi/sandbox.h"

enum {
	SECONDS = 20
};

typedef int table_function(unsigned api_version, uintptr_t *table);

/* Shared with the child, which may crash at any point. */
struct answers {
	uintptr_t slots[GUARD_MOST_TABLES][GUARD_MOST_SLOTS];
	char failure[512];
	int complete;
};

struct question {
	struct names tables;
	struct names functions; /* that fill them */
	const char *loader;
	struct bytes image;
	const struct elf_facts *elf;
};

/* A library accepts only its own API version, 0.N today, and does not say which that is. */
static void fill(table_function *function, uintptr_t *table)
{
	for (unsigned major = 0; function && major < 4; major++)
		for (unsigned minor = 0; minor < 64; minor++)
			if (function(major << 16 | minor, table) == 0)
				return;
}

static void ask_loader(const struct question *question, struct answers *answers)
{
	void *loader = dlopen(question->loader, RTLD_LAZY);

	if (!loader) {
		snprintf(answers->failure, sizeof(answers->failure), "%s", dlerror());
		return;
	}
	for (size_t i = 0; i < question->functions.count; i++)
		fill(dlsym(loader, question->functions.items[i]), answers->slots[i]);
	answers->complete = true;
}

static void ask_adapter(const struct question *question, struct answers *answers)
{
	const struct elf_facts *elf = question->elf;
	char *base = sandbox_enter(question->image);

	for (size_t i = 0; base && i < question->functions.count; i++)
		for (size_t j = 0; j < elf->exports.count; j++)
			if (text_equal(elf->exports.items[j], question->functions.items[i]))
				fill((table_function *)(base + elf->export_addresses.items[j]),
				     answers->slots[i]);
	answers->complete = base != NULL;
}

static void run_child(void (*ask)(const struct question *, struct answers *),
		      const struct question *question, struct answers *answers)
{
	pid_t child = fork();

	if (child == 0) {
		int nowhere = open("/dev/null", O_WRONLY);

		dup2(nowhere, STDOUT_FILENO);
		dup2(nowhere, STDERR_FILENO);
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		alarm(SECONDS);
		ask(question, answers);
		sandbox_exit();
	}
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

static const char *map_of(struct pool *pool, const uintptr_t *slots)
{
	char map[GUARD_MOST_SLOTS];
	size_t size = 0;

	for (size_t i = 0; i < GUARD_MOST_SLOTS; i++) {
		map[i] = slots[i] ? 'x' : '-';
		size = slots[i] ? i + 1 : size;
	}
	return pool_copy(pool, map, size);
}

static struct measurement measure(struct pool *pool,
				  void (*ask)(const struct question *, struct answers *),
				  struct question question)
{
	struct answers *answers = mmap(NULL, sizeof(*answers), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct measurement found = { 0 };

	if (answers == MAP_FAILED)
		return (struct measurement){ .failure = "there is no memory for it" };
	FOR_EACH(table, question.tables)
		names_add(pool, &question.functions,
			  text_format(pool, "urGet%sProcAddrTable", *table));
	if (question.tables.count <= GUARD_MOST_TABLES)
		run_child(ask, &question, answers);
	if (!answers->complete)
		found.failure =
			answers->failure[0]
				? pool_copy(pool, answers->failure, sizeof(answers->failure))
				: "its table functions did not run to their end";
	for (size_t i = 0; !found.failure && i < question.tables.count; i++) {
		const char *map = map_of(pool, answers->slots[i]);

		if (*map)
			LIST_ADD(pool, found.maps, { question.tables.items[i], map });
	}
	munmap(answers, sizeof(*answers));
	return found;
}

struct measurement slots_of_loader(struct pool *pool, const char *path, struct names tables)
{
	return measure(pool, ask_loader, (struct question){ .tables = tables, .loader = path });
}

struct measurement slots_of_adapter(struct pool *pool, struct bytes image,
				    const struct elf_facts *elf, struct names tables)
{
	return measure(pool, ask_adapter,
		       (struct question){ .tables = tables, .image = image, .elf = elf });
}
