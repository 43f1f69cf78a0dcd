#include "urpack/model/release_status.h"

#include "lib/base/text.h"

bool release_is_pinned(const struct release *release)
{
	return release->archive.sha256 || (release->commit && release->git);
}

/* Scripts compare these words, so a stand-in does not change them. */
static const char *checked_value(const struct release *release)
{
	if (release->unavailable)
		return "no source";
	if (text_equal(release->checked, "gpu"))
		return "run on a GPU";
	if (text_equal(release->checked, "built"))
		return "built";
	return release_is_pinned(release) ? "pinned only" : "tag only";
}

static const char *stand_in_words(const struct release *release)
{
	if (!release->stand_in || release->unavailable)
		return NULL;
	if (text_equal(release->checked, "gpu"))
		return "only a stand-in ran on a GPU";
	return text_equal(release->checked, "built") ? "only a stand-in was built" : NULL;
}

const char *release_status(const struct release *release)
{
	const char *words = stand_in_words(release);

	return words ? words : checked_value(release);
}

/* The source calls functions that first came with its oldest CUDA, so it needs that driver. */
const char *release_minimum_driver(const struct release *release)
{
	return cuda_own_driver(release->cuda_oldest);
}

json_t *release_json(const struct release *release)
{
	json_t *row = json_object();

	json_object_set_new(row, "oneapi_version", json_text(release->version));
	json_object_set_new(row, "tag", json_text(release->tag));
	json_object_set_new(row, "commit", json_text(release->commit));
	json_object_set_new(row, "sha256", json_text(release->archive.sha256));
	json_object_set_new(row, "pinned", json_boolean(release_is_pinned(release)));
	json_object_set_new(row, "umf_version", json_text(release->umf_version));
	json_object_set_new(row, "umf_soname", json_text(release->umf_soname));
	json_object_set_new(row, "cuda_oldest", json_text(release->cuda_oldest));
	json_object_set_new(row, "cuda_newest", json_text(release->cuda_newest));
	json_object_set_new(row, "least_driver", json_text(release_minimum_driver(release)));
	json_object_set_new(row, "checked", json_text(checked_value(release)));
	json_object_set_new(row, "stand_in", json_text(release->stand_in));
	json_object_set_new(row, "status", json_text(release_status(release)));
	json_object_set_new(row, "note",
			    json_text(release->unavailable ? release->unavailable : release->note));
	return row;
}
