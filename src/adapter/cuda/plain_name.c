#include "adapter/cuda/plain_name.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adapter/guard/driver_start.h"

#define PLAIN_NAME "libcuda.so"
#define DRIVER_NAME "libcuda.so.1"

enum {
	MEMFD_CLOSE_ON_EXEC = 1
};

/*
 * A whole library with no code: it is called libcuda.so, and needs the driver. The dynamic linker
 * goes by the names of loaded libraries before it searches, and dlsym() looks in what one needs.
 */
struct alias {
	Elf64_Ehdr header;
	Elf64_Phdr segments[3];
	Elf64_Dyn dynamic[8];
	Elf64_Sym no_symbol;
	Elf32_Word hash[4];
	char strings[sizeof("\0" PLAIN_NAME "\0" DRIVER_NAME)];
};

#define AT(member) offsetof(struct alias, member)

static const struct alias alias = {
	.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
				 EV_CURRENT },
		    .e_type = ET_DYN,
		    .e_machine = EM_X86_64,
		    .e_version = EV_CURRENT,
		    .e_phoff = AT(segments),
		    .e_ehsize = sizeof(Elf64_Ehdr),
		    .e_phentsize = sizeof(Elf64_Phdr),
		    .e_phnum = 3 },
	.segments = { { PT_LOAD, PF_R | PF_W, 0, 0, 0, sizeof(alias), sizeof(alias), 4096 },
		      { PT_DYNAMIC, PF_R | PF_W, AT(dynamic), AT(dynamic), AT(dynamic),
			sizeof(alias.dynamic), sizeof(alias.dynamic), 8 },
		      /* Without this one, every stack would be made executable. */
		      { PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16 } },
	.dynamic = { { DT_SONAME, { 1 } },
		     { DT_NEEDED, { 1 + sizeof(PLAIN_NAME) } },
		     { DT_STRTAB, { AT(strings) } },
		     { DT_STRSZ, { sizeof(alias.strings) } },
		     { DT_SYMTAB, { AT(no_symbol) } },
		     { DT_SYMENT, { sizeof(Elf64_Sym) } },
		     { DT_HASH, { AT(hash) } },
		     { DT_NULL, { 0 } } },
	.hash = { 1, 1 },
	.strings = "\0" PLAIN_NAME "\0" DRIVER_NAME,
};

/* NULL, or why it failed. */
static const char *load_alias(int fd)
{
	char process[16] = "", path[48];

	/*
	 * A debugger opens the same path, and would take /proc/self for itself. getpid() is another
	 * number where /proc is that of an outer PID namespace.
	 */
	if (readlink("/proc/self", process, sizeof(process) - 1) < 0)
		return "/proc is not mounted";
	if (write(fd, &alias, sizeof(alias)) != (ssize_t)sizeof(alias))
		return strerror(errno);
	snprintf(path, sizeof(path), "/proc/%s/fd/%d", process, fd);
	return dlopen(path, RTLD_LAZY) ? NULL : dlerror();
}

static bool report_no_alias(char *cause, size_t room, const char *step, const char *reason)
{
	snprintf(cause, room,
		 "UMF needs a link named " PLAIN_NAME " to " DRIVER_NAME
		 " on the library path, and the adapter cannot stand in for it (%s%s)",
		 step, reason);
	return false;
}

bool cuda_alias_driver(char *cause, size_t room)
{
	/* This function came with UMF 1.1, whose umfGetCurrentVersion() still says 1.0. */
	if (guard_symbol("umfCUDAMemoryProviderParamsSetName"))
		return true;
	/* Found only where the name leads to a file that is loaded already. */
	if (dlopen(PLAIN_NAME, RTLD_LAZY | RTLD_NOLOAD))
		return true;

	/* glibc has memfd_create() only from 2.27. */
	int fd = (int)syscall(SYS_memfd_create, PLAIN_NAME, MEMFD_CLOSE_ON_EXEC);

	if (fd < 0)
		return report_no_alias(cause, room, "memfd_create: ", strerror(errno));

	const char *trouble = load_alias(fd);

	/* It stays open, or a later library with the same path would be taken for this one. */
	if (!trouble)
		return true;
	close(fd);
	return report_no_alias(cause, room, "", trouble);
}
