/* The scripts of an adapter package, and their parts. Results live in the pool. */
#pragma once

#include "lib/model/artifact.h"

/*
 * Every script is for /bin/sh, and needs coreutils and grep, or busybox. The rpm bodies have no
 * "#!" line and are meant for a header: in a spec file, each '%' has to be doubled.
 */
struct scripts {
	const char *command; /* /usr/sbin/NAME; it reads /usr/lib/NAME/<artifact.file_name> */
	const char *rpm_post;
	const char *rpm_postun;
	const char *rpm_trigger; /* for both %filetriggerin and %filetriggerpostun */
	const char *rpm_transaction_trigger; /* %transfiletriggerin */
	const char *deb_postinst;
	const char *deb_postrm;
	/*
	 * The prefixes of rpm's triggers, and dpkg's interest-noawait paths. Never empty, and made
	 * of letters, digits and "/._+-" alone, so no format needs to quote them.
	 */
	struct names trigger_paths;
};

MUST_CHECK bool scripts_render(struct pool *pool, const struct artifact *artifact,
			       const struct package_settings *settings, struct scripts *scripts,
			       struct error *err);

/* The placement script alone: settings and functions, for a front end to follow. */
MUST_CHECK bool scripts_placement(struct pool *pool, const struct artifact *artifact,
				  const struct package_settings *settings, const char **placement,
				  struct error *err);

/* What the installer knows besides the adapter. */
struct installer_facts {
	const char *archive_sha256;
	const char *module; /* "oneapi-ur-cuda/2025.3" */
	struct names prefix_files; /* what a prefix holds besides the adapter and its links */
};

/* The installer up to its payload. With no payload after it, it can still --uninstall. */
MUST_CHECK bool scripts_installer(struct pool *pool, const struct artifact *artifact,
				  const struct package_settings *settings,
				  const struct installer_facts *facts, const char **installer,
				  struct error *err);
