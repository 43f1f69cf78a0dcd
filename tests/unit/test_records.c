/* Receipts and provenance records, as earlier versions stored them and as anybody may write them.
 */
#include "unit.h"

#include <stdlib.h>

#include "lib/base/file.h"
#include "lib/base/sha256.h"
#include "lib/base/text.h"
#include "lib/model/receipt.h"
#include "urpack/archive/bundle_reader.h"
#include "urpack/io/digest.h"
#include "urpack/model/artifact.h"

static struct bytes fixture(struct pool *pool, const char *name)
{
	const char *path = text_format(pool, "%s/tests/fixtures/%s", getenv("URPACK_TOP"), name);
	struct bytes content;
	struct error err;

	assert_true(file_read(pool, path, 1 << 20, &content, &err));
	return content;
}

static void the_receipt_of_format_1_opens_and_is_written_alike(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *text = fixture(&pool, "receipt/format-1").data;
	struct receipt receipt;

	(void)state;
	assert_true(receipt_read(&pool, text, &receipt));
	assert_string_equal(receipt.package, "oneapi-ur-cuda-2025.3");
	assert_int_equal(receipt.placed_by, RECEIPT_BY_HOOK);
	assert_string_equal(receipt_text(&pool, &receipt), text);
}

static void the_receipt_of_format_2_opens_and_is_written_alike(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *text = fixture(&pool, "receipt/format-2").data;
	struct receipt receipt;

	(void)state;
	assert_true(receipt_read(&pool, text, &receipt));
	assert_string_equal(receipt.version, "2025.3.urpack0.3.0-2");
	assert_string_equal(receipt.previous.items[0].name, "libur_adapter_cuda.so.0.11.0");
	assert_string_equal(receipt_text(&pool, &receipt), text);
}

static void the_nodes_hash_is_librpms_at_every_length(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	unsigned char data[300];
	struct error err;

	(void)state;
	assert_true(digest_setup(&err));
	for (size_t size = 0; size < sizeof(data); size++) {
		const struct bytes content = { data, size };

		assert_string_equal(sha256_hex(&pool, content), digest_of(&pool, content));
		data[size] = (unsigned char)(size * 167 + 13);
	}
}

static void a_receipt_gives_only_plain_words(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct receipt receipt;

	(void)state;
	assert_false(receipt_read(&pool, NULL, &receipt));
	assert_false(receipt_read(&pool, "format=3\npackage=a\n", &receipt));
	assert_false(receipt_read(&pool, "format=1\npackage=a b\n", &receipt));
	assert_true(receipt_read(&pool, "format=1\r\npackage=a\r\nfile=../b\r\nplaced_by=installer",
				 &receipt));
	assert_null(receipt.file_name);
	assert_int_equal(receipt.placed_by, RECEIPT_BY_INSTALLER);
}

static void a_record_from_before_the_guard_is_unguarded(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct bytes deb =
		fixture(&pool, "packages-1/hooks/oneapi-ur-cuda-2025.3_2025.3-1_amd64.deb");
	struct bytes control, data;
	struct provenance provenance;
	struct error err;
	const char *text;

	(void)state;
	assert_true(bundle_split_deb(deb, &control, &data, &err));
	assert_true(bundle_find_text(&pool, data, "*/" PROVENANCE_FILE, &text, &err));
	assert_true(provenance_read(&pool, text, &provenance, &err));
	assert_string_equal(provenance.backend, "cuda");
	assert_string_equal(provenance.oneapi_version, "2025.3");
	assert_false(provenance.guarded);
	assert_null(provenance.layout);
}

static void a_record_reads_back_as_it_was_written(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	const struct release release = { .version = "2026.1" };
	const struct artifact artifact = {
		.item = { .backend = default_backend, .release = &release },
		.arch = &(struct arch){ .name = "x86_64" },
		.sha256 = "abc",
		.file_name = "a.so.0.1",
		.soname = "a.so.0",
		.guarded = true,
		.layout = json_keep(&pool, json_pack("{ss}", "GraphExp", "xx+x")),
		.floors = { .glibc = "2.28", .driver = "525" },
	};
	const char *text = json_format(&pool, json_keep(&pool, artifact_provenance(&artifact)));
	struct provenance provenance;
	struct error err;

	(void)state;
	assert_true(provenance_read(&pool, text, &provenance, &err));
	assert_true(provenance.guarded);
	assert_true(json_equal(provenance.layout, artifact.layout));
	assert_string_equal(provenance.file_name, "a.so.0.1");
	assert_string_equal(provenance.sha256, "abc");
	assert_string_equal(provenance.floors.glibc, "2.28");
	assert_string_equal(provenance.floors.driver, "525");
	assert_null(provenance.floors.glibcxx);
}

static void only_a_later_record_of_urpacks_is_an_error(void **state)
{
	AUTO_POOL struct pool pool = { 0 };
	struct provenance provenance;
	struct error err;

	(void)state;
	assert_true(
		provenance_read(&pool, "{\"format\": 7, \"backend\": \"x\"}", &provenance, &err));
	assert_null(provenance.record);
	assert_null(provenance.backend);
	assert_false(
		provenance_read(&pool, "{\"format\": 2, \"urpack\": \"9\"}", &provenance, &err));
	assert_string_equal(err.remedy, "upgrade urpack");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_receipt_of_format_1_opens_and_is_written_alike),
		cmocka_unit_test(the_receipt_of_format_2_opens_and_is_written_alike),
		cmocka_unit_test(the_nodes_hash_is_librpms_at_every_length),
		cmocka_unit_test(a_receipt_gives_only_plain_words),
		cmocka_unit_test(a_record_from_before_the_guard_is_unguarded),
		cmocka_unit_test(a_record_reads_back_as_it_was_written),
		cmocka_unit_test(only_a_later_record_of_urpacks_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
