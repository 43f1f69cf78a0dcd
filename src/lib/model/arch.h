/* Processor architectures, under the name that each party gives them. */
#pragma once

#include <stdbool.h>

struct arch {
	unsigned elf_machine;
	const char *name; /* as uname and rpm spell it */
	const char *debian;
	bool has_oneapi; /* Intel ships oneAPI for it */
};

/* For a 64-bit little-endian ELF file; NULL for a machine that we do not package for. */
const struct arch *arch_of_elf(unsigned machine);

/* By rpm's or Debian's name; NULL when unknown. */
const struct arch *arch_named(const char *name);
