#include "urpack/audit/audit.h"

#include "lib/backend/builder.h"
#include "lib/base/digest.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/distribution.h"
#include "urpack/audit/interface_check.h"
#include "urpack/audit/links.h"

#define REBUILD "build it with 'urpack build'"

static void check_identity(struct audit *audit)
{
	const char *soname = backend_soname(audit->pool, audit->request->item.backend);
	const struct elf_facts *elf = &audit->elf;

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

/* "$ORIGIN" or "${ORIGIN}", alone or with a path after it. An empty entry is the working directory.
 */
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
	const struct backend_builder *builder = audit->request->item.backend->builder;
	struct names symbols = { 0 };

	FOR_EACH(import, audit->elf.imports)
		if (!import->weak)
			names_add(audit->pool, &symbols, import->name);
	if (builder->least_driver)
		floors.driver = builder->least_driver(audit->request->cuda_version, symbols);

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
		.umf_soname = audit_umf_soname(&audit),
		.needed = audit.elf.needed,
		.version_needs = audit.elf.version_needs,
	};
	check_identity(&audit);
	audit_interface(&audit, artifact);
	check_search_path(&audit, audit.elf.rpath);
	check_search_path(&audit, audit.elf.runpath);
	if (!audit_links(&audit, err))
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
