/* The package reader. Each input is read as every kind, so a package file is a seed as it is. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "urpack/archive/rpm_parts.h"
#include "urpack/io/digest.h"
#include "urpack/repo/intake/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
	if (!holds)
		abort();
}

/* What the reader accepts, a later publish must read back, and apt must see as one paragraph. */
static void check_entry(struct pool *pool, const struct entry *entry)
{
	struct entry stored;
	struct error err;

	require(entry_from_json(json_keep(pool, entry_to_json(entry)), &stored, &err));
	require(text_equal(stored.control, entry->control));
	require(!entry->control || !strstr(entry->control, "\n\n"));
	if (entry->kind == ENTRY_DSC)
		require(control_source_parts(pool, entry).count > 1);
}

static void check_signing(struct pool *pool, struct bytes content)
{
	struct rpm_parts before, after;
	struct error err;

	require(rpm_parts_open(pool, content, &before, &err));
	if (rpm_parts_with_signature(pool, &before, text_bytes("packet"), true, &content, &err) &&
	    rpm_parts_open(pool, content, &after, &err))
		require(text_equal(digest_of(pool, before.frame.header),
				   digest_of(pool, after.frame.header)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = {
		"a.rpm", "a.deb",    "a.dsc",
		"a.sh",	 "a.tar.gz", "oneapi_ur_cuda-2025.3.post1-py3-none-any.whl"
	};
	static bool ready;
	struct bytes content = { data, size };
	struct error err;

	require(ready || (ready = digest_setup(&err)));
	for (size_t i = 0; i < COUNT(names); i++) {
		AUTO_POOL struct pool pool = { 0 };
		struct entry entry;

		if (!reader_read(&pool, names[i], content, &entry, &err))
			continue;
		check_entry(&pool, &entry);
		if (entry.kind == ENTRY_RPM)
			check_signing(&pool, content);
	}
	return 0;
}
