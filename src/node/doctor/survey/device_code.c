/*
 * The section .tgtimg lists the address and size of each image. icpx's usual driver also puts the
 * images of each target into a section named after it; with its new driver, only an image's first
 * bytes tell the target. For a compressed image, the list has the size that it unpacks to.
 */
#include "node/doctor/survey/device_code.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/base/text.h"

#define BUNDLE_SECTION "__CLANG_OFFLOAD_BUNDLE__"
#define SYCL_SECTION BUNDLE_SECTION "sycl-"
#define ZSTD_LIBRARY "libzstd.so.1"
#define ZSTD_MAGIC 0xfd2fb528u
#define SPIRV_MAGIC 0x07230203u

enum {
	SPIRV_HEADER_WORDS = 5,
	SPIRV_ENTRY_POINT = 15,
	SPIRV_FUNCTION = 54,
	MOST_DISTINCT_IMAGES = 256,
	/* So that a small file cannot keep doctor unpacking for long. */
	MOST_UNPACKED_PER_BYTE = 200,
	ZSTD_OVERHEAD = 1024, /* by which an image that does not compress may grow */
	LARGEST_UNPACKED_IMAGE = 1 << 30
};

struct image_reader {
	struct pool *pool;
	struct device_images *images;
	struct names seen; /* the description of each of those */
	size_t unpack_budget;
};

static bool starts_with_word(struct bytes data, uint32_t magic)
{
	uint32_t first;

	return TAKE(data, 0, &first) && first == magic;
}

/* Unpacks an image of --offload-compress, or says why not. oneapi-ur links no libzstd. */
static const char *unpack(struct image_reader *reader, struct pool *scratch, struct bytes *data)
{
	void *zstd = dlopen(ZSTD_LIBRARY, RTLD_LAZY);

	if (!zstd)
		return "it is compressed, and " ZSTD_LIBRARY " is not installed";

	unsigned long long (*size_of)(const void *, size_t) =
		dlsym(zstd, "ZSTD_getFrameContentSize");
	size_t (*frame_size)(const void *, size_t) = dlsym(zstd, "ZSTD_findFrameCompressedSize");
	size_t (*decompress)(void *, size_t, const void *, size_t) = dlsym(zstd, "ZSTD_decompress");

	if (!size_of || !decompress || !frame_size)
		return "it is compressed, and " ZSTD_LIBRARY " is too old";

	/* A damaged frame gives one of the highest numbers. */
	unsigned long long size = size_of(data->data, data->size);
	void *plain = size <= reader->unpack_budget && size <= LARGEST_UNPACKED_IMAGE
			      ? malloc(size + 1)
			      : NULL;

	if (!plain)
		return "it is damaged, or too large to unpack";
	pool_defer(scratch, free, plain);
	reader->unpack_budget -= size;

	size_t packed = frame_size(data->data, data->size);

	if (packed > data->size || decompress(plain, size, data->data, packed) != size)
		return "it is damaged";
	*data = (struct bytes){ plain, size };
	return NULL;
}

/* -fsycl adds an image with no entry point to a file that has no kernels. */
static bool spirv_has_kernels(struct bytes data)
{
	uint32_t word;

	for (size_t i = SPIRV_HEADER_WORDS; TAKE_NTH(data, i, &word) && word >> 16; i += word >> 16)
		if ((word & 0xffff) == SPIRV_ENTRY_POINT || (word & 0xffff) == SPIRV_FUNCTION)
			return (word & 0xffff) == SPIRV_ENTRY_POINT;
	return false;
}

static void read_gpu_codes(struct pool *pool, struct bytes data, struct device_image *image)
{
	FOR_EACH(backend, backends) {
		const struct backend_driver *driver = driver_of(*backend);
		struct gpu_codes codes = { 0 };

		if (!driver || (image->target && !text_equal(image->target, driver->images.target)))
			continue;

		bool is_read = driver->images.read(pool, data, &codes);

		if (!is_read && !image->target)
			continue;
		image->target = driver->images.target;
		image->backend = *backend;
		if (is_read)
			image->codes = codes;
		else if (!image->unread)
			image->unread = "it is damaged, or of an unknown format";
		return;
	}
}

static void add_image(struct image_reader *reader, const char *target, struct bytes data,
		      const char *unread)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct device_image image = { .target = target,
				      .compressed = starts_with_word(data, ZSTD_MAGIC),
				      .unread = unread };

	if (image.compressed)
		image.unread = unpack(reader, &scratch, &data);
	if (!starts_with_word(data, SPIRV_MAGIC))
		read_gpu_codes(reader->pool, data, &image);
	else if (spirv_has_kernels(data))
		image.target = target ?: "spir64";
	else
		return;
	if (!image.target)
		image.target = "unknown";

	const char *description = device_code_describe(reader->pool, &image);

	if (names_has(reader->seen, description))
		return;
	names_add(reader->pool, &reader->seen, description);
	LIST_ADD(reader->pool, *reader->images, image);
}

/* NULL for a section that is not named after a SYCL target. */
static const char *target_of(struct pool *pool, const struct elf_section *section)
{
	if (!text_starts(section->name, SYCL_SECTION))
		return NULL;
	return text_capture(pool, section->name + strlen(SYCL_SECTION), "^([a-z0-9_]{1,40})");
}

static const struct elf_section *section_at(struct elf_sections sections, size_t address)
{
	FOR_EACH(section, sections)
		if (address - section->address < section->data.size)
			return section;
	return NULL;
}

/* False where the list points outside the file, or at more than the file can hold. */
static bool add_listed(struct image_reader *reader, struct elf_sections sections,
		       const struct elf_section *list)
{
	struct bytes entries = elf_relocate(reader->pool, sections, list);
	size_t budget = reader->unpack_budget;
	struct {
		uint64_t address, size;
	} entry;

	for (size_t i = 0; TAKE_NTH(entries, i, &entry); i++) {
		if (!entry.size)
			continue;

		const struct elf_section *section = section_at(sections, entry.address);

		if (!section || entry.size > budget || reader->seen.count > MOST_DISTINCT_IMAGES)
			return false;
		budget -= entry.size;

		const char *target = target_of(reader->pool, section);
		size_t offset = entry.address - section->address;
		struct bytes data = { (const char *)section->data.data + offset,
				      section->data.size - offset };

		data.size =
			MIN(data.size,
			    entry.size + (starts_with_word(data, ZSTD_MAGIC) ? ZSTD_OVERHEAD : 0));
		/* OpenMP's images are in the same list. */
		if (target || !text_starts(section->name, BUNDLE_SECTION))
			add_image(reader, target, data, NULL);
	}
	return true;
}

bool device_code_read(struct pool *pool, const char *name, struct bytes file,
		      struct device_images *images, struct error *err)
{
	struct image_reader reader = { .pool = pool,
				       .images = images,
				       .unpack_budget = file.size * MOST_UNPACKED_PER_BYTE };
	struct elf_sections sections;

	*images = (struct device_images){ 0 };
	if (!elf_list_sections(pool, name, file, &sections, err))
		return false;
	FOR_EACH(section, sections)
		if (text_equal(section->name, ".tgtimg"))
			return add_listed(&reader, sections, section) ||
			       fail(err, "copy or build it again",
				    "%s has a damaged list of device images", name);
	FOR_EACH(section, sections) {
		const char *target = target_of(pool, section);

		if (target)
			add_image(&reader, target, (struct bytes){ "", 0 },
				  "the file has no list of its images");
	}
	return true;
}

const char *device_code_describe(struct pool *pool, const struct device_image *image)
{
	struct names words = { 0 };

	FOR_EACH(code, image->codes)
		if (!text_equal(code->kind, "ptx"))
			names_add_once(pool, &words, code->arch);
	FOR_EACH(code, image->codes)
		if (text_equal(code->kind, "ptx"))
			names_add_once(pool, &words, text_format(pool, "PTX for %s", code->arch));
	if (words.count)
		return names_join(pool, words, ", ");
	return text_equal(image->target, "spir64") ? "SPIR-V" : image->target;
}
