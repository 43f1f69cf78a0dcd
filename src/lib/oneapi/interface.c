#include "lib/oneapi/interface.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/text.h"

const struct guard_interface *interface_find_guard(struct pool *pool, struct bytes image)
{
	const char *text =
		memmem(image.data, image.size, GUARD_INTERFACE_MARK, strlen(GUARD_INTERFACE_MARK));

	if (!text)
		return NULL;

	size_t size = strnlen(text, image.size - (size_t)(text - (const char *)image.data));
	struct guard_interface *guard = pool_alloc(pool, sizeof(*guard));
	char *copy = pool_copy(pool, text, size);

	/* Its words go into scripts and messages. */
	if (!text_matches(copy, "^[-+_=,. A-Za-z0-9]+$") || !guard_interface_parse(copy, guard))
		return NULL;
	return guard;
}

struct adapter_interface interface_of_guard(struct pool *pool, const struct guard_interface *guard)
{
	struct names tables = { 0 };

	for (unsigned i = 0; i < guard->count; i++)
		names_add(pool, &tables, guard->tables[i].name);
	return (struct adapter_interface){ .guard = guard,
					   .release = guard->release,
					   .tables = names_sorted(pool, tables) };
}

struct adapter_interface interface_of_adapter(struct pool *pool, struct bytes image,
					      const struct elf_facts *elf)
{
	const struct guard_interface *guard = interface_find_guard(pool, image);
	struct adapter_interface adapter = { 0 };

	if (guard) {
		adapter = interface_of_guard(pool, guard);
		adapter.hands_over = names_has(elf->exports, GUARD_RELEASE_QUERY);
	} else {
		FOR_EACH(name, elf->exports)
			if (text_starts(*name, "urGet") && text_ends(*name, "ProcAddrTable"))
				names_add(pool, &adapter.tables,
					  text_capture(pool, *name,
						       "^urGet([A-Za-z0-9]+)ProcAddrTable$")
						  ?: "?");
		adapter.tables = names_sorted(pool, adapter.tables);
	}
	adapter.machine = elf->machine;
	return adapter;
}

struct loader_interface interface_of_loader_image(struct pool *pool, const char *path,
						  struct bytes image)
{
	struct guard_loader *file = pool_alloc(pool, sizeof(*file));
	struct loader_interface loader = { .path = path, .file = file };

	if (!guard_loader_read(image.data, image.size, file)) {
		loader.unreadable = text_format(pool, "%s is not an ELF file", path);
		return loader;
	}
	loader.signature = file->release[0] ? file->release : NULL;
	for (unsigned i = 0; i < file->table_count; i++)
		names_add(pool, &loader.tables, file->tables[i]);
	loader.tables = names_sorted(pool, loader.tables);
	return loader;
}

struct loader_interface interface_of_loader(struct pool *pool, const char *path, bool may_load)
{
	struct bytes image;
	struct error err;
	bool is_readable = file_map(pool, path, &image, &err);
	struct loader_interface loader =
		interface_of_loader_image(pool, path, is_readable ? image : text_bytes(""));

	if (!is_readable)
		loader.unreadable = text_copy(pool, err.cause);
	if (may_load && !loader.unreadable && !loader.file->linked_in)
		loader.shown = slots_of_loader(pool, path, loader.tables);
	return loader;
}
