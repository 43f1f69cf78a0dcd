#include "lib/model/arch.h"

#include <elf.h>

#include "lib/base/text.h"

static const struct arch arches[] = {
	{ EM_X86_64, "x86_64", "amd64", true },
	{ EM_AARCH64, "aarch64", "arm64", false },
	{ EM_PPC64, "ppc64le", "ppc64el", false },
};

const struct arch *arch_of_elf(unsigned machine)
{
	for (size_t i = 0; i < COUNT(arches); i++)
		if (arches[i].elf_machine == machine)
			return &arches[i];
	return NULL;
}

const struct arch *arch_named(const char *name)
{
	for (size_t i = 0; i < COUNT(arches); i++)
		if (text_equal(arches[i].name, name) || text_equal(arches[i].debian, name))
			return &arches[i];
	return NULL;
}
