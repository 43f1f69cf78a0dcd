#include "urpack/builder/compile/staging.h"

#include <errno.h>

#include "lib/base/digest.h"
#include "lib/base/path.h"

bool staging_link(const struct sdk *sdk, const char *directory, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };

	FOR_EACH(part, sdk->parts) {
		const char *link = path_join(&pool, directory, part->name);

		if (!directory_create(path_parent(&pool, link), err))
			return false;
		/* A flat prefix may hold both kits; the one staged first stays. */
		if (symlink(part->path, link) < 0 && errno != EEXIST)
			return fail_errno(err, "cannot create %s: %m", link);
	}
	return true;
}

bool staging_fingerprint(struct pool *pool, const struct sdk *sdk, const char **sha256,
			 struct error *err)
{
	struct digest *digest = digest_begin(pool);

	FOR_EACH(part, sdk->parts) {
		const char *tree = NULL;

		if (path_is_directory(part->path) &&
		    !digest_of_tree(pool, part->path, NULL, &tree, err))
			return false;
		digest_add_field(digest, part->name);
		digest_add_field(digest, tree);
		if (path_is_file(part->path) && !digest_add_file(digest, part->path, err))
			return false;
	}
	*sha256 = digest_end(pool, digest);
	return true;
}
