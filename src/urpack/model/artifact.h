/* An adapter that passed the audit, and all that is known of it. Nothing changes it afterwards. */
#pragma once

#include "lib/host/elf.h"
#include "lib/model/manifest.h"
#include "lib/model/provenance.h"

/* One of urpack's own corrections to upstream's source, as it went into a build. */
struct applied_mend {
	const char *name;
	const char *summary; /* one line, for the changelog */
};

struct applied_mends LIST_OF(struct applied_mend);

/* One that the user did not turn off, and that was left out all the same. */
struct dropped_mend {
	const char *name;
	const char *reason; /* "cured", "not applicable", or as in struct lacking_mend */
};

struct dropped_mends LIST_OF(struct dropped_mend);

#define MEND_OFF "off"
#define MEND_UNRECOGNISED "unrecognised"
#define MEND_NEEDS_ANOTHER "needs another"

/* One that was left out although the source may have its fault. */
struct lacking_mend {
	const char *name;
	const char *summary;
	bool speed_only;
	const char *reason; /* one of the three above */
	const char *detail; /* how the source differs, or the mend that it needs; or NULL */
};

struct lacking_mends LIST_OF(struct lacking_mend);

/* A user's patch, as it went into a build. */
struct applied_patch {
	const char *name; /* a file name, with no directory */
	const char *sha256;
	struct bytes content; /* for source packages */
};

struct applied_patches LIST_OF(struct applied_patch);

struct artifact {
	struct item item;
	const struct arch *arch;
	struct bytes library; /* the very bytes that were audited */
	const char *sha256;
	const char *file_name; /* "libur_adapter_cuda.so.0.12.0" */
	const char *soname;
	const char *build_id; /* in hex, or NULL */
	struct names tables; /* sorted, spelt as in struct release */
	const char *loader; /* whose loader its slots fit: "intel", "open-source" or "any" */
	bool guarded; /* it checks the loader that opens it, and declines a misfit */
	json_t *layout; /* { TABLE: its slots }, as the provenance records it; NULL when unknown */
	const char *umf_soname; /* NULL when it does not use UMF */
	struct names needed;
	struct version_needs version_needs;
	struct floors floors;

	/* The rest is known only of a library that urpack built; otherwise it is zero. */
	struct bytes licence;
	struct bytes debug_symbols; /* with --debug-symbols */
	const char *source_directory; /* the trimmed source: unified-runtime/ and maybe xpti/ */
	struct applied_mends mends;
	struct names mends_off; /* those that the user turned off */
	struct dropped_mends mends_dropped;
	struct lacking_mends mends_lacking;
	struct applied_patches patches; /* in the order of applying */
	json_t *source; /* { tag, commit, url, sha256, tree_sha256, pinned } */
	json_t *toolchain; /* { kind, compiler, cmake, cuda, umf, tracing, unity } */
};

/* A new reference to its provenance record. It holds no path, host name or time of the build. */
json_t *artifact_provenance(const struct artifact *artifact);

/* A new reference to what the record has as source.mends_lacking. */
json_t *lacking_mends_json(struct lacking_mends mends);
