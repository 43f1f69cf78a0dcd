/*
 * An adapter that was built by hand has no guard, and the open source lays its tables out otherwise
 * than Intel's loader does. It would crash every SYCL program on a node with a GPU. A build host
 * has no GPU to show that, and may lack the libraries to load the adapter at all. So its table
 * functions are run by themselves, in a child that may make no system call.
 */
#include <elf.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "lib/base/text.h"
#include "urpack/audit/audit.h"

enum {
	SANDBOX_BYTES = 1 << 30
};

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

/* No bound is checked: once system calls are forbidden, a damaged file can harm only this child. */
static const char *locate_in_sandbox(const void *data, struct names functions, void **addresses)
{
	const struct audit *audit = data;
	const char *file = audit->request->library.data;
	const Elf64_Ehdr *header = audit->request->library.data;
	const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
	char *base = mmap(NULL, SANDBOX_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	/* On another processor than x86_64, the filter ends the child. */
	if (header->e_machine != EM_X86_64 || base == MAP_FAILED || !forbid_system_calls())
		return "its code cannot be run on this machine";
	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD)
			memcpy(base + segments[i].p_vaddr, file + segments[i].p_offset,
			       segments[i].p_filesz);
	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_DYNAMIC)
			relocate(base, (const Elf64_Dyn *)(base + segments[i].p_vaddr));
	for (size_t i = 0; i < functions.count; i++)
		for (size_t j = 0; j < audit->elf.exports.count; j++)
			if (text_equal(audit->elf.exports.items[j], functions.items[i]))
				addresses[i] = base + audit->elf.export_addresses.items[j];
	return NULL;
}

struct measurement unguarded_measure(const struct audit *audit, struct names tables)
{
	return slots_measure(audit->pool, tables, locate_in_sandbox, audit);
}

const char *unguarded_misfit(const struct audit *audit, struct slot_maps filled,
			     struct slot_maps loader)
{
	FOR_EACH(ours, filled) {
		const char *theirs = slot_maps_find(loader, ours->table);
		const char *described =
			slot_maps_find(audit->request->item.release->slots, ours->table);

		for (size_t i = 0; theirs && ours->map[i]; i++)
			if (ours->map[i] == 'x' && (i >= strlen(theirs) || theirs[i] == '-'))
				return text_format(audit->pool,
						   "it fills slot %zu of the table %s, and the "
						   "loader does not, so it would crash every "
						   "SYCL program",
						   i, ours->table);
		/* In other tables an early end proves nothing: a backend may lack functions. */
		if (theirs && described && strchr(described, '+') &&
		    strlen(ours->map) < strlen(theirs))
			return text_format(audit->pool,
					   "its table %s is too short: it has %zu slots, and the "
					   "loader's has %zu",
					   ours->table, strlen(ours->map), strlen(theirs));
	}
	return NULL;
}
