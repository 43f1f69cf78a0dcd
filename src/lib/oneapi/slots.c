#include "lib/oneapi/slots.h"

#include <dlfcn.h>
#include <elf.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "adapter/fit/function_tables.h"
#include "lib/base/process.h"
#include "lib/base/text.h"

enum {
	SECONDS = 20,
	SANDBOX_BYTES = 1 << 30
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
	const char *loader; /* NULL where it is about the adapter in `image` */
	struct bytes image;
	const struct elf_facts *elf;
	struct answers *answers;
};

#ifdef __x86_64__
#define RUNS_HERE true
#else
#define RUNS_HERE false
#endif

static bool forbid_system_calls(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
	};
	struct sock_fprog filter = { COUNT(rules), rules };

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter, 0, 0) == 0;
}

/* All that matters of a pointer is that it is not NULL. */
static void relocate(char *base, const Elf64_Dyn *entry)
{
	const Elf64_Rela *relocations = NULL;
	size_t count = 0;

	for (; entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == DT_RELA)
			relocations = (const Elf64_Rela *)(base + entry->d_un.d_ptr);
		if (entry->d_tag == DT_RELASZ)
			count = entry->d_un.d_val / sizeof(*relocations);
	}
	for (size_t i = 0; relocations && i < count; i++) {
		bool relative = ELF64_R_TYPE(relocations[i].r_info) == R_X86_64_RELATIVE;
		Elf64_Addr value = relative ? (Elf64_Addr)(base + relocations[i].r_addend) : 1;

		memcpy(base + relocations[i].r_offset, &value, sizeof(value));
	}
}

/*
 * Forbids every system call but exit, then lays the library out in memory and gives its base; NULL
 * where that cannot be done. What it imports is a bad pointer, so a call to it kills the child. No
 * bound is checked: by then a damaged file can harm nothing but this child.
 */
static char *sandbox_enter(struct bytes image)
{
	const char *file = image.data;
	const Elf64_Ehdr *header = image.data;
	const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
	char *base = mmap(NULL, SANDBOX_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (!RUNS_HERE || header->e_machine != EM_X86_64 || base == MAP_FAILED ||
	    !forbid_system_calls())
		return NULL;
	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD)
			memcpy(base + segments[i].p_vaddr, file + segments[i].p_offset,
			       segments[i].p_filesz);
	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_DYNAMIC)
			relocate(base, (const Elf64_Dyn *)(base + segments[i].p_vaddr));
	return base;
}

/* Not _exit(), which the sanitizers wrap. */
static _Noreturn void sandbox_exit(void)
{
	for (;;)
		syscall(SYS_exit_group, 0);
}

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

static void ask_in_child(void *data)
{
	const struct question *question = data;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	if (question->loader)
		ask_loader(question, question->answers);
	else
		ask_adapter(question, question->answers);
	sandbox_exit();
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

static struct measurement measure(struct pool *pool, struct question question)
{
	struct answers *answers = mmap(NULL, sizeof(*answers), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct process child = { .function = ask_in_child,
				 .function_data = &question,
				 .time_limit = SECONDS };
	struct measurement found = { 0 };
	struct process_result result;
	struct error err;

	if (answers == MAP_FAILED)
		return (struct measurement){ .failure = "there is no memory for it" };
	FOR_EACH(table, question.tables)
		names_add(pool, &question.functions,
			  text_format(pool, "urGet%sProcAddrTable", *table));
	question.answers = answers;
	names_add(pool, &child.argv, "a child process");
	if (question.tables.count > GUARD_MOST_TABLES)
		found.failure = "it has too many tables";
	else if (!process_run(pool, &child, &result, &err))
		found.failure = text_copy(pool, err.cause);
	else if (!answers->complete)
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
	return measure(pool, (struct question){ .tables = tables, .loader = path });
}

struct measurement slots_of_adapter(struct pool *pool, struct bytes image,
				    const struct elf_facts *elf, struct names tables)
{
	return measure(pool, (struct question){ .tables = tables, .image = image, .elf = elf });
}
