#include "lib/oneapi/sandbox.h"

#include <elf.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#ifdef __x86_64__
#define RUNS_HERE true
#else
#define RUNS_HERE false
#endif

enum {
	ROOM = 1 << 30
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

/* No bound is checked: by then a damaged file can harm nothing but this child. */
char *sandbox_enter(struct bytes image)
{
	const char *file = image.data;
	const Elf64_Ehdr *header = image.data;
	const Elf64_Phdr *segments = (const Elf64_Phdr *)(file + header->e_phoff);
	char *base = mmap(NULL, ROOM, PROT_READ | PROT_WRITE | PROT_EXEC,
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
void sandbox_exit(void)
{
	for (;;)
		syscall(SYS_exit_group, 0);
}
