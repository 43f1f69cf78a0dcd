#include "unit.h"

#include <stdlib.h>

#include "lib/base/asset.h"
#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/model/manifest.h"
#include "lib/model/schema.h"
#include "urpack/model/release_status.h"

static void the_built_in_manifest_is_in_its_clean_form(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *text = asset_text("manifests/manifest.json");
	json_t *document = json_keep(&pool, json_loads(text, JSON_REJECT_DUPLICATES, NULL)), *clean;
	struct error err;

	(void)state;
	assert_true(schema_read(&pool, text_bytes(text), &clean, &err));
	assert_true(json_equal(document, clean));
}

static struct release merged(struct pool *pool, const char *source)
{
	const char *text =
		text_format(pool, "{\"releases\": {\"2025.3\": {\"source\": %s}}}", source);
	struct manifest manifest;
	struct error err;

	assert_true(manifest_parse(pool, "test.json", text_bytes(text), &manifest, &err));
	return *manifest.default_release;
}

static void the_built_in_pin_vouches_for_no_other_source(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct release moved = merged(&pool, "{\"url\": \"file:///a\"}");
	struct release other = merged(&pool, text_format(&pool, "{\"commit\": \"%040d\"}", 1));

	(void)state;
	assert_non_null(moved.archive.sha256);
	assert_null(moved.git);
	assert_null(other.archive.sha256);
	assert_null(other.tag);
	assert_null(other.stand_in);
	assert_string_equal(release_status(&other), "pinned only");
	assert_string_equal(other.umf_soname, "libumf.so.1");
}

static struct manifest parsed(struct pool *pool, const char *path, const char *text)
{
	struct manifest manifest;
	struct error err;

	assert_true(manifest_parse(pool, path, text_bytes(text), &manifest, &err));
	return manifest;
}

static struct manifest with_additions(struct pool *pool)
{
	const char *path =
		path_join(pool, getenv("URPACK_TOP"), "tests/fixtures/manifest-1-additions.json");

	return parsed(pool, "/srv/site/manifest.json", file_text(pool, path));
}

static void a_release_has_the_manifests_patches_and_then_its_own(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct manifest manifest = with_additions(&pool);
	const struct release *release = manifest.items.items[0].release;
	const struct patch *patches = release->patches.items;

	(void)state;
	assert_int_equal(release->patches.count, 2);
	assert_string_equal(patches[0].path, "/srv/site/patches/every-release.patch");
	assert_string_equal(patches[0].name, "every-release.patch");
	assert_null(patches[1].path);
	assert_string_equal(patches[1].name, "only-2025.3.patch");
	assert_string_equal(slot_maps_find(release->slots, "EnqueueExp"), "xx+x-x");
	assert_int_equal(release->mends_off.count, 2);
	assert_int_equal(manifest.releases.items[0].patches.count, 1);
	assert_int_equal(manifest.releases.items[0].mends_off.count, 1);
}

static void items_keep_their_own_settings(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct manifest manifest = with_additions(&pool);
	const struct item *items = manifest.items.items;

	(void)state;
	assert_int_equal(manifest.items.count, 2);
	assert_string_equal(items[0].package_release, "1.el8");
	assert_string_equal(items[0].toolchain, "conda");
	assert_string_equal(items[1].package_release, "2");
	assert_null(items[1].toolchain);
	assert_int_equal(items[0].changelog.count, 3);
	assert_string_equal(items[0].changelog.items[0].text, "Newest, and written first");
	assert_string_equal(items[0].changelog.items[1].text, "Of the same day");
	assert_int_equal(items[0].changelog.items[2].date, 1767355200); /* 2026-01-02 12:00 UTC */
}

static void an_added_release_leaves_the_items_with_their_own(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct manifest manifest = with_additions(&pool);
	const struct release *added =
		manifest_add_release(&pool, &manifest, (struct release){ .version = "2024.2" });
	const struct release *found;
	struct error err;

	(void)state;
	assert_ptr_equal(added, manifest.releases.items);
	assert_int_equal(added->patches.count, 1);
	assert_true(manifest_release(&manifest, "2025.3", &found, &err));
	assert_ptr_equal(manifest.items.items[1].release, found);
	assert_ptr_equal(manifest.default_release, found);
}

static void a_new_umf_version_drops_the_old_pin(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *form = "{\"releases\": {\"2025.3\": {\"umf\": {\"version\": \"%s\"}}}}";
	const struct release *same =
		parsed(&pool, "m", text_format(&pool, form, "1.0")).default_release;
	const struct release *other =
		parsed(&pool, "m", text_format(&pool, form, "2.1")).default_release;

	(void)state;
	assert_non_null(same->umf.sha256);
	assert_null(other->umf.sha256);
	assert_null(other->umf.url);
	assert_null(other->umf_conda);
	assert_string_equal(other->umf_soname, "libumf.so.2");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_built_in_manifest_is_in_its_clean_form),
		cmocka_unit_test(the_built_in_pin_vouches_for_no_other_source),
		cmocka_unit_test(a_release_has_the_manifests_patches_and_then_its_own),
		cmocka_unit_test(items_keep_their_own_settings),
		cmocka_unit_test(an_added_release_leaves_the_items_with_their_own),
		cmocka_unit_test(a_new_umf_version_drops_the_old_pin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
