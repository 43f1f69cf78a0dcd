#include "urpack/pack/scripts/place_program.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/asset.h"
#include "lib/base/text.h"
#include "lib/host/elf.h"
#include "lib/oneapi/places.h"
#include "node/place/profile.h"

/* The Makefile embeds the program, then its checksum. */
extern const struct asset place_binary[];

const char *place_program_checksum(void)
{
	return place_binary[1].content.data;
}

static struct elf_facts program_facts(struct pool *pool)
{
	struct elf_facts facts;
	struct error err;

	if (!elf_inspect(pool, place_binary[0].path, place_binary[0].content, &facts, &err))
		abort();
	return facts;
}

/* The releases that no manifest can offer a package for. */
static bool list_unavailable(struct pool *pool, struct names *versions, struct error *err)
{
	struct manifest built_in;

	if (!manifest_load(pool, NULL, &built_in, err))
		return false;
	FOR_EACH(release, built_in.releases)
		if (release->unavailable)
			names_add(pool, versions, release->version);
	return true;
}

static struct profile profile_of(struct pool *pool, const struct package *package,
				 enum receipt_placer placer)
{
	const struct artifact *artifact = package->artifact;

	return (struct profile){
		.receipt = package_receipt(pool, package, placer),
		.backend = artifact->item.backend,
		.arch = artifact->arch,
		.stem = package->settings->name,
		.roots = package->settings->oneapi_roots,
		.tables = artifact->tables,
		.guarded = artifact->guarded,
		.loader_maker = artifact->loader,
		.verified = json_is_true(json_object_get(artifact->layout, "verified")),
		.umf_soname = artifact->umf_soname,
		.umf_version = artifact->item.release->umf_version,
		.glibc = artifact->floors.glibc,
	};
}

static bool check_profile(struct pool *pool, const struct profile *profile, struct error *err)
{
	const char *soname = backend_soname(pool, profile->backend),
		   *name = profile->receipt.file_name;
	const char *arch = profile->arch->name;

	/* A receipt can claim no other name. */
	if (!text_matches(name, text_format(pool, "^%s\\.[A-Za-z0-9._+-]{1,100}$", soname)))
		return fail(err, text_format(pool, "name it like %s.12.0", soname),
			    "an adapter cannot be placed as '%s'", name);
	if (program_facts(pool).arch != profile->arch)
		return fail(
			err,
			text_format(pool,
				    "run urpack on %s, or make an rpm or a deb with --layout owned",
				    arch),
			"the library is for %s, where this urpack's placement program cannot run",
			arch);
	return true;
}

static bool write_profile(struct pool *pool, const struct profile *profile, struct bytes *program,
			  struct error *err)
{
	const char *text = profile_text(pool, profile);
	struct bytes carried = place_binary[0].content;
	char *copy = pool_copy(pool, carried.data, carried.size);
	char *room = memmem(copy, carried.size, PROFILE_MARK, sizeof(PROFILE_MARK));

	if (!check_profile(pool, profile, err))
		return false;
	if (strlen(text) >= PROFILE_ROOM)
		return fail(err, "list some of them in " ONEAPI_ROOTS_FILE " on the nodes instead",
			    "package.oneapi_roots is too long for a package to hold");
	memcpy(room, text, strlen(text) + 1);
	*program = (struct bytes){ copy, carried.size };
	return true;
}

bool place_program_for_package(struct pool *pool, const struct package *package,
			       struct bytes *program, struct error *err)
{
	struct profile profile = profile_of(pool, package, RECEIPT_BY_HOOK);

	return list_unavailable(pool, &profile.unavailable, err) &&
	       write_profile(pool, &profile, program, err);
}

bool place_program_for_tree(struct pool *pool, const struct package *package, struct names files,
			    struct bytes *program, struct error *err)
{
	struct profile profile = profile_of(pool, package, RECEIPT_BY_INSTALLER);

	profile.tree_files = files;
	return write_profile(pool, &profile, program, err);
}

struct dependencies place_program_dependencies(struct pool *pool, const struct package *package)
{
	struct dependencies adapter = depends_of_adapter(package->artifact);

	if (package->options.layout == LAYOUT_OWNED)
		return adapter;

	struct elf_facts facts = program_facts(pool);
	struct dependencies both = { facts.needed, facts.version_needs, adapter.floors };
	const char *glibc = elf_floor(&facts, "GLIBC");

	names_extend(pool, &both.needed, adapter.needed);
	FOR_EACH(need, adapter.version_needs)
		LIST_ADD(pool, both.version_needs, *need);
	if (!version_suffices(both.floors.glibc ?: "0", glibc))
		both.floors.glibc = glibc;
	return both;
}
