#include "lib/host/system.h"

#include <sys/utsname.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

static const struct {
	const char *identity; /* matches ID or ID_LIKE */
	const char *install;
} families[] = {
	[SYSTEM_DEBIAN] = { "debian|ubuntu", "apt-get install" },
	[SYSTEM_RHEL] = { "rhel|fedora|centos", "dnf install" },
	[SYSTEM_SUSE] = { "suse|sles", "zypper install" },
	[SYSTEM_OTHER] = { NULL, "install your distribution's" },
};

enum system_family system_family(const char *system_root)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *path = path_find(&pool, system_root ? system_root : "/", "etc/os-release",
				     "usr/lib/os-release", NULL);
	const char *text = path ? file_text(&pool, path) : NULL;

	for (enum system_family family = 0; text && family < SYSTEM_OTHER; family++)
		if (text_matches(text, text_format(&pool, "(^|\n)ID(_LIKE)?=[^\n]*(%s)",
						   families[family].identity)))
			return family;
	return SYSTEM_OTHER;
}

const char *system_install_command(struct pool *pool, enum system_family family,
				   struct names packages)
{
	return text_format(pool, "%s %s", families[family].install,
			   names_join(pool, packages, " "));
}

const char *system_machine(struct pool *pool)
{
	struct utsname host;

	uname(&host);
	return text_copy(pool, host.machine);
}
