#include "urpack/audit/audit.h"

#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/builder/backend/builder.h"
#include "urpack/io/digest.h"
#include "urpack/model/distribution.h"

#define REBUILD "build it with 'urpack build'"
#define SYSTEM_LIBRARIES                                                                           \
	"^(lib(c|m)\\.so\\.6|libdl\\.so\\.2|libpthread\\.so\\.0|librt\\.so\\.1|libgcc_s\\.so\\.1|" \
	"libstdc\\+\\+\\.so\\.6|ld-linux-(x86-64\\.so\\.2|aarch64\\.so\\.1)|ld64\\.so\\.2)$"
/* What Intel's compiler links into all that it builds; every oneAPI runtime has them. */
#define INTEL_LIBRARIES "^lib(imf\\.so|svml\\.so|irng\\.so|intlc\\.so\\.5)$"
#define UMF_LIBRARY "^libumf\\.so\\.[0-9]+$"

static const char *linked_umf(const struct audit *audit)
{
	FOR_EACH(soname, audit->elf.needed)
		if (text_matches(*soname, UMF_LIBRARY))
			return *soname;
	return NULL;
}

/* A flat prefix holds other people's libraries too, so a file in it proves nothing. */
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
		bool known =
			text_matches(*soname, SYSTEM_LIBRARIES) ||
			text_matches(*soname, UMF_LIBRARY) || text_starts(*soname, HWLOC_STEM) ||
			backend_is_driver_library(backend, *soname) || oneapi_ships(audit, *soname);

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
	const char *soname = linked_umf(audit), *path = request->umf_library;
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

static void check_identity(struct audit *audit)
{
	const char *soname = backend_soname(audit->pool, audit->request->item.backend);
	const struct elf_facts *elf = &audit->elf;
	const struct item item = audit->request->item;
	struct error refusal;

	if (!backend_check_release(item.backend, item.release->version, &refusal))
		AUDIT_FAILURE(audit, "linked-in", text_copy(audit->pool, refusal.remedy), "%s",
			      refusal.cause);
	if (!elf->arch)
		AUDIT_FAILURE(audit, "architecture", "use a build for x86_64, aarch64 or ppc64le",
			      "it is for ELF machine %u", elf->machine);
	else if (!elf->arch->has_oneapi)
		AUDIT_WARNING(audit, "architecture", NULL,
			      "Intel ships no oneAPI for %s; this serves an open-source DPC++",
			      elf->arch->name);
	if (!elf->shared || !text_equal(elf->soname, soname))
		AUDIT_FAILURE(audit, "soname", "check the file and --backend",
			      "its soname is %s, but the loader opens %s",
			      elf->soname ? elf->soname : "missing", soname);
	if (elf->text_relocations)
		AUDIT_WARNING(audit, "text-relocations", "compile it with -fPIC",
			      "it has text relocations, which SELinux may forbid");
	if (elf->executable_stack)
		AUDIT_WARNING(audit, "executable-stack", "link it with -z noexecstack",
			      "it asks for an executable stack, which glibc 2.41 refuses to load");
}

/* Each entry must start with "$ORIGIN" or "${ORIGIN}". An empty one is the working directory. */
static void check_search_path(struct audit *audit, struct names entries)
{
	FOR_EACH(entry, entries)
		if (!text_matches(*entry, "^\\$(ORIGIN|\\{ORIGIN})(/|$)"))
			AUDIT_FAILURE(audit, "search-path",
				      REBUILD ", or run patchelf --remove-rpath on it",
				      "it looks for libraries in %s",
				      **entry ? *entry : "the working directory (an empty entry)");
}

static struct floors find_floors(struct audit *audit)
{
	struct floors floors = { elf_floor(&audit->elf, "GLIBC"), elf_floor(&audit->elf, "GLIBCXX"),
				 elf_floor(&audit->elf, "CXXABI"), NULL };
	const struct backend_builder *builder = builder_of(audit->request->item.backend);
	struct names symbols = { 0 };

	FOR_EACH(import, audit->elf.imports)
		if (!import->weak)
			names_add(audit->pool, &symbols, import->name);
	if (builder->minimum_driver)
		floors.driver = builder->minimum_driver(audit->request->cuda_version, symbols);

	struct names left_out = distributions_left_out(audit->pool, floors.glibc, floors.glibcxx);

	if (left_out.count)
		AUDIT_WARNING(audit, "portability",
			      "'urpack build --toolchain conda' gives one that runs from RHEL 8 up",
			      "it needs glibc %s%s%s, which leaves out %s",
			      floors.glibc ? floors.glibc : "of any version",
			      floors.glibcxx ? " and GLIBCXX_" : "",
			      floors.glibcxx ? floors.glibcxx : "",
			      names_join(audit->pool, left_out, ", "));
	return floors;
}

/* The installed file needs a name of its own beside the link that the loader opens. */
static const char *versioned_name(struct pool *pool, const char *path, const char *soname)
{
	const char *real = path_real(pool, path);
	const char *name = path_name(real ? real : path);

	if (text_starts(name, soname) &&
	    text_matches(name, "^[a-z_]+\\.so\\.0(\\.[0-9]{1,6}){1,3}$"))
		return name;
	return text_format(pool, "%s.0.0", soname);
}

bool audit_library(struct pool *pool, const struct audit_request *request,
		   struct findings *findings, struct artifact *artifact, struct error *err)
{
	struct audit audit = { .pool = pool, .request = request, .findings = findings };
	const char *soname = backend_soname(pool, request->item.backend);

	if (!elf_inspect(pool, request->name, request->library, &audit.elf, err))
		return false;
	*artifact = (struct artifact){
		.item = request->item,
		.arch = audit.elf.arch,
		.library = request->library,
		.sha256 = digest_of(pool, request->library),
		.file_name = versioned_name(pool, request->name, soname),
		.soname = soname,
		.build_id = audit.elf.build_id,
		.umf_soname = linked_umf(&audit),
		.needed = audit.elf.needed,
		.version_needs = audit.elf.version_needs,
	};
	check_identity(&audit);
	audit_interface(&audit, artifact);
	check_search_path(&audit, audit.elf.rpath);
	check_search_path(&audit, audit.elf.runpath);
	check_needed(&audit);
	if (!check_umf(&audit, err) || !check_driver_symbols(&audit, err))
		return false;
	artifact->floors = find_floors(&audit);
	return true;
}

bool audit_enforce(const char *name, struct findings findings, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct buffer causes = { .pool = &pool };
	struct names remedies = { 0 };

	FOR_EACH(finding, findings) {
		if (finding->severity == SEVERITY_WARNING)
			log_warning("%s: %s%s%s", path_name(name), finding->cause,
				    finding->remedy ? "; " : "",
				    finding->remedy ? finding->remedy : "");
		if (finding->severity != SEVERITY_FAILURE)
			continue;
		buffer_format(&causes, "\n  - %s", finding->cause);
		if (finding->remedy)
			names_add_once(&pool, &remedies, finding->remedy);
	}
	return !causes.size ||
	       fail(err, names_join(&pool, remedies, "; "),
		    "%s fails the audit, so nothing was packaged:%s", name, buffer_text(&causes));
}
