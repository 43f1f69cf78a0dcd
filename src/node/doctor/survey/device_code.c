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
#include "node/doctor/survey/kernel_names.h"
#include "node/vendor/offload_bundle.h"

#define TARGET_MARK "sycl-"
#define ZSTD_LIBRARY "libzstd.so.1"
#define ZSTD_MAGIC 0xfd2fb528u
#define SPIRV_MAGIC 0x07230203u

enum {
	/* So that a small file cannot keep doctor unpacking for long. */
	MOST_UNPACKED_PER_BYTE = 200,
	ZSTD_OVERHEAD = 1024, /* by which an image that does not compress may grow */
	LARGEST_UNPACKED_IMAGE = 1 << 30
};

struct image_reader {
	struct pool *pool;
	struct kernel_reader kernels;
	struct device_images *images;
	const struct elf_section *constants; /* NULL where they cannot tell of lost kernels */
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

static void add_image(struct image_reader *reader, struct device_image image, struct bytes data)
{
	AUTO_POOL struct pool scratch = { 0 };

	if (!image.kernels.count) {
		names_add(reader->pool, &image.kernels, "");
		reader->constants = NULL;
	}
	image.compressed = starts_with_word(data, ZSTD_MAGIC);
	if (image.compressed)
		image.unread = unpack(reader, &scratch, &data);
	if (starts_with_word(data, SPIRV_MAGIC))
		image.target = image.target ?: "spir64";
	else
		read_gpu_codes(reader->pool, data, &image);
	image.target = image.target ?: "unknown";
	LIST_ADD(reader->pool, *reader->images, image);
}

/* NULL for a section that is not named after a SYCL target. */
static const char *target_of(struct pool *pool, const struct elf_section *section)
{
	const char *target = strstr(section->name, TARGET_MARK);

	return target ? text_capture(pool, target, "^" TARGET_MARK "([a-z0-9_]{1,40})") : NULL;
}

/* False where the list points outside the file, or at more than the file can hold. */
static bool add_listed(struct image_reader *reader, struct bytes list)
{
	const struct elf_sections sections = reader->kernels.sections;
	size_t budget = reader->unpack_budget;
	struct {
		uint64_t address, size;
	} entry;

	for (size_t i = 0; TAKE_NTH(list, i, &entry); i++) {
		if (!entry.size)
			continue;

		const struct elf_section *section = elf_section_at(sections, entry.address);

		if (!section || entry.size > budget)
			return false;
		budget -= entry.size;

		struct device_image image = { .target = target_of(reader->pool, section) };
		struct bytes data = elf_bytes_at(sections, entry.address);

		/* An image's own symbols would pass for names in the host's code. */
		if (section == reader->constants)
			reader->constants = NULL;
		/* OpenMP's images are in the same list. */
		if (!image.target && text_starts(section->name, BUNDLE_MARK))
			continue;
		if (!kernel_names_of_image(reader->pool, &reader->kernels, entry.address,
					   &image.kernels))
			image.kernels = (struct names){ 0 };
		else if (!image.kernels.count)
			continue; /* icpx adds an image for each target, even with no kernels */
		data.size =
			MIN(data.size,
			    entry.size + (starts_with_word(data, ZSTD_MAGIC) ? ZSTD_OVERHEAD : 0));
		add_image(reader, image, data);
	}
	return true;
}

static void add_unlisted(struct image_reader *reader)
{
	FOR_EACH(section, reader->kernels.sections) {
		struct device_image image = { .target = target_of(reader->pool, section),
					      .unread = "the file has no list of its images" };

		if (image.target)
			add_image(reader, image, text_bytes(""));
	}
}

bool device_code_read(struct pool *pool, const char *name, struct bytes file,
		      struct device_code *code, struct error *err)
{
	struct elf_sections sections;
	struct names held = { 0 };

	*code = (struct device_code){ 0 };
	if (!elf_list_sections(pool, name, file, &sections, err))
		return false;

	struct elf_section *list = elf_section_named(sections, ".tgtimg");
	struct elf_section *pointers = elf_section_named(sections, RELOCATED_DATA);
	struct image_reader reader = { .pool = pool,
				       .kernels.sections = sections,
				       .images = &code->images,
				       .constants = elf_section_named(sections, ".rodata"),
				       .unpack_budget = file.size * MOST_UNPACKED_PER_BYTE };

	if (list && pointers)
		pointers->data = elf_relocate(pool, sections, pointers);
	if (!list)
		add_unlisted(&reader);
	else if (!add_listed(&reader, elf_relocate(pool, sections, list)))
		return fail(err, "copy or build it again", "%s has a damaged list of device images",
			    name);
	FOR_EACH(image, code->images)
		names_extend(pool, &held, image->kernels);
	if (reader.constants)
		code->lost =
			names_without(pool, kernel_names_in(pool, reader.constants->data), held);
	return true;
}

struct device_images device_code_kinds(struct pool *pool, struct device_images images)
{
	struct device_images kinds = { 0 };
	struct names seen = { 0 };

	FOR_EACH(image, images) {
		names_add_once(pool, &seen, device_code_describe(pool, image));
		if (seen.count > kinds.count)
			LIST_ADD(pool, kinds, *image);
	}
	return kinds;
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
