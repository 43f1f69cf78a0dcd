/* The scripts of an adapter package, and the command that they run. Results live in the pool. */
#pragma once

#include "urpack/pack/package.h"

/*
 * Every script is for /bin/sh. The rpm bodies have no "#!" line and are meant for a header: in a
 * spec file, each '%' has to be doubled.
 */
struct scripts {
	struct bytes command; /* /usr/sbin/NAME; it reads /usr/lib/NAME/<artifact.file_name> */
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

MUST_CHECK bool scripts_render(struct pool *pool, const struct package *package,
			       struct scripts *scripts, struct error *err);
