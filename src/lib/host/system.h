/* Which kind of machine this is. */
#pragma once

#include "lib/base/names.h"

enum system_family {
	SYSTEM_DEBIAN,
	SYSTEM_RHEL,
	SYSTEM_SUSE,
	SYSTEM_OTHER
};

/* From etc/os-release below `system_root`, or below / for NULL. */
enum system_family system_family(const char *system_root);

/* "apt-get install A B", or its like for the family. */
const char *system_install_command(struct pool *pool, enum system_family family,
				   struct names packages);

/* As uname -m says. */
const char *system_machine(struct pool *pool);
