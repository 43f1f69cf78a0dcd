#include "urpack/audit/links.h"

#include "lib/base/path.h"
#include "lib/base/text.h"

#define SYSTEM_LIBRARIES                                                                           \
	"^(lib(c|m)\\.so\\.6|libdl\\.so\\.2|libpthread\\.so\\.0|librt\\.so\\.1|libgcc_s\\.so\\.1|" \
	"libstdc\\+\\+\\.so\\.6|ld-linux-(x86-64\\.so\\.2|aarch64\\.so\\.1)|ld64\\.so\\.2)$"
/* What Intel's compiler links into all that it builds; every oneAPI runtime has them. */
#define INTEL_LIBRARIES "^lib(imf\\.so|svml\\.so|irng\\.so|intlc\\.so\\.5)$"
#define UMF_LIBRARY "^libumf\\.so\\.[0-9]+$"

const char *audit_umf_soname(const struct audit *audit)
{
	FOR_EACH(soname, audit->elf.needed)
		if (text_matches(*soname, UMF_LIBRARY))
			return *soname;
	return NULL;
}

/* A flat prefix holds other people's libraries too, so there being in it proves nothing. */
static bool oneapi_ships(struct audit *audit, const char *soname)
{
	const struct oneapi *oneapi = audit->request->oneapi;

	return text_matches(soname, INTEL_LIBRARIES) ||
	       (oneapi && oneapi->layout != ONEAPI_FLAT &&
		path_is_file(path_join(audit->pool, oneapi->library_directory, soname)));
}

static void check_needed(struct audit *audit)
{
	const struct backend *backend = audit->request->item.backend;

	FOR_EACH(soname, audit->elf.needed) {
		bool known = text_matches(*soname, SYSTEM_LIBRARIES) ||
			     text_matches(*soname, UMF_LIBRARY) ||
			     backend_is_driver_library(backend, *soname) ||
			     oneapi_ships(audit, *soname);

		if (!known || !text_matches(*soname, "^[-A-Za-z0-9_+.]+$"))
			AUDIT_FAILURE(
				audit, "libraries", "build it without that library",
				"it links %s, which neither the system, the driver nor oneAPI "
				"provides",
				*soname);
	}
	/* These names go into a package's dependencies. */
	FOR_EACH(need, audit->elf.version_needs)
		if (!text_matches(need->version, "^[A-Za-z0-9_.]+$") ||
		    !names_has(audit->elf.needed, need->library))
			AUDIT_FAILURE(audit, "libraries", "build it again",
				      "it asks for the odd symbol version '%s' of %s",
				      need->version, need->library);
}

static struct names imports_matching(struct audit *audit, const char *pattern)
{
	struct names names = { 0 };

	/* Most imports are the C++ library's, and a pattern is costly to compile. */
	FOR_EACH(import, audit->elf.imports)
		if (!import->weak && import->name[0] != '_' && text_matches(import->name, pattern))
			names_add(audit->pool, &names, import->name);
	return names;
}

static bool check_umf_symbols(struct audit *audit, const char *soname, const char *path,
			      struct error *err)
{
	struct pool *pool = audit->pool;
	struct elf_facts umf;

	if (!elf_read(pool, path, &umf, err))
		return false;

	struct names missing =
		names_without(pool, imports_matching(audit, "^umf[A-Z]"), umf.exports);

	FOR_EACH(need, audit->elf.version_needs)
		if (text_equal(need->library, soname) && !names_has(umf.versions, need->version))
			names_add(pool, &missing, need->version);
	if (missing.count)
		AUDIT_FAILURE(audit, "umf", "build it against oneAPI's own UMF", "%s lacks %s",
			      path, names_join(pool, missing, ", "));
	return true;
}

/* UMF names its symbol versions after its releases: UMF_1.0, UMF_1.1. */
static bool check_umf(struct audit *audit, struct error *err)
{
	const struct audit_request *request = audit->request;
	const struct release *release = request->item.release;
	const char *soname = audit_umf_soname(audit), *path = request->umf_library;
	const char *floor = elf_floor(&audit->elf, "UMF");

	if (!soname)
		return true;
	if (release->umf_soname && !text_equal(soname, release->umf_soname)) {
		AUDIT_FAILURE(audit, "umf", "build it against oneAPI's own UMF",
			      "it links %s, but oneAPI %s has %s", soname, release->version,
			      release->umf_soname);
		return true;
	}
	if (floor && release->umf_version && version_compare(floor, release->umf_version) > 0)
		AUDIT_FAILURE(audit, "umf", "build it against oneAPI's own UMF",
			      "it needs UMF %s, but oneAPI %s has UMF %s", floor, release->version,
			      release->umf_version);
	if (!path && request->oneapi)
		path = oneapi_umf_library(audit->pool, request->oneapi, soname,
					  release->umf_version);
	return !path || check_umf_symbols(audit, soname, path, err);
}

static bool check_driver_symbols(struct audit *audit, struct error *err)
{
	const struct audit_request *request = audit->request;
	struct names wanted = imports_matching(audit, request->item.backend->driver_symbols);
	struct pool *pool = audit->pool;
	struct names offered = { 0 };

	if (!request->driver_stubs.count) {
		if (wanted.count)
			findings_add(pool, audit->findings, SEVERITY_NOTE, "driver-symbols", NULL,
				     "its %zu driver symbols were not checked: no stubs were found",
				     wanted.count);
		return true;
	}
	FOR_EACH(path, request->driver_stubs) {
		struct elf_facts stub;

		if (!elf_read(pool, *path, &stub, err))
			return false;
		names_extend(pool, &offered, stub.exports);
	}

	struct names missing = names_without(pool, wanted, offered);

	if (missing.count)
		AUDIT_FAILURE(audit, "driver-symbols",
			      "use the headers and stubs of one toolkit; --cuda names it",
			      "it calls %s, which %s lacks", names_join(pool, missing, ", "),
			      names_join(pool, request->driver_stubs, " with "));
	return true;
}

bool audit_links(struct audit *audit, struct error *err)
{
	check_needed(audit);
	return check_umf(audit, err) && check_driver_symbols(audit, err);
}
