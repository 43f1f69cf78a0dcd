#include "urpack/pack/formats/sh.h"

#include <rpm/rpmbase64.h>
#include <stdlib.h>

#include "lib/base/digest.h"
#include "lib/base/text.h"
#include "urpack/pack/formats/tar.h"
#include "urpack/pack/scripts/scripts.h"

enum {
	BASE64_COLUMNS = 76
};

static bool render_stub(struct pool *pool, const struct package *package, struct members members,
			struct bytes archive, const char **stub, struct error *err)
{
	struct installer_facts facts = { .archive_sha256 = digest_of(pool, archive),
					 .module = tar_module_name(pool, package) };

	FOR_EACH(member, members)
		if (!text_starts(member->path, "lib/libur_adapter_"))
			names_add(pool, &facts.prefix_files, member->path);
	return scripts_installer(pool, package->artifact, package->settings, &facts, stub, err);
}

bool sh_write(struct pool *pool, const struct package *package, struct bytes *files,
	      struct error *err)
{
	struct members members;
	struct bytes archive;
	const char *stub;

	if (!tar_members(pool, package, &members, err) ||
	    !bundle_tarball(pool, COMPRESSION_GZIP, "", members, package->time, &archive, err) ||
	    !render_stub(pool, package, members, archive, &stub, err))
		return false;

	char *encoded = rpmBase64Encode(archive.data, archive.size, BASE64_COLUMNS);

	if (!encoded)
		return fail(err, NULL, "cannot encode the installer's payload");
	pool_defer(pool, free, encoded);
	/* The shell must not read on into the payload. */
	files[0] =
		text_bytes(text_format(pool, "%sexit\n__PAYLOAD_B64_BELOW__\n%s", stub, encoded));
	return true;
}
