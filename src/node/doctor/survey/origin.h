/* Who put an adapter where it is. All paths are inside paths (host/sysroot.h). */
#pragma once

#include "lib/model/backend.h"

/* An installed package of the adapter, known by its provenance record. */
struct adapter_package {
	const char *name;
	const char *release; /* "2025.3" */
	const char *sha256;
	const char *least_driver; /* or NULL */
	const char *command; /* its sync command; NULL with --layout owned */
};

struct adapter_packages LIST_OF(struct adapter_package);

enum origin_kind {
	ORIGIN_FOREIGN,
	ORIGIN_HOOK, /* a package's hook or its sync command copied it */
	ORIGIN_INSTALLER,
	ORIGIN_OWNED, /* a package owns the file */
	ORIGIN_PREFIX /* a tree of its own, from --format tar or the installer's --prefix */
};

/* What is not known is NULL. */
struct origin {
	enum origin_kind kind;
	const char *package;
	const char *release;
	const char *least_driver;
	bool altered; /* it is not the file that the receipt describes */
	bool is_packages_copy; /* an installed package has these very bytes */
};

struct adapter_packages origin_packages(struct pool *pool, const char *system_root,
					const struct backend *backend);

struct origin origin_of(struct pool *pool, const char *system_root, const struct backend *backend,
			struct adapter_packages packages, const char *adapter);

/* For scripts: "hook". For people: "placed by the package NAME". */
const char *origin_name(const struct origin *origin);
const char *origin_words(struct pool *pool, const struct origin *origin);
