#include "node/doctor/survey/survey.h"

#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "lib/host/sysroot.h"

bool runtime_parse_list(struct pool *pool, const char *text, struct names *list)
{
	struct names words = names_split(pool, text ? text : "", ",");

	*list = (struct names){ 0 };
	if (!text || text[0] == ',' || strstr(text, ",,"))
		return false;
	FOR_EACH(word, words) {
		bool quoted = text_matches(*word, "^('.*'|\".*\")$");

		if (!quoted && strpbrk(*word, ":;")) {
			*list = (struct names){ 0 };
			return false;
		}
		names_add(pool, list,
			  quoted ? pool_copy(pool, *word + 1, strlen(*word) - 2) : *word);
	}
	return true;
}

/* In the order in which the loader tries them. */
static struct names adapter_candidates(struct pool *pool, const struct runtime *runtime,
				       const struct environment *environment)
{
	const char *soname = backend_soname(pool, runtime->backend);
	const char *by_linker = linker_find(pool, &runtime->linker, &runtime->loader, soname);
	struct names listed, candidates = { 0 };

	runtime_parse_list(pool, environment->force_load, &listed);
	FOR_EACH(path, listed)
		if (strstr(path_name(*path), runtime->backend->name) && path_is_file(*path))
			names_add(pool, &candidates, *path);
	if (candidates.count)
		return candidates;
	runtime_parse_list(pool, environment->search_path, &listed);
	FOR_EACH(directory, listed)
		names_add(pool, &candidates, path_join(pool, *directory, soname));
	if (by_linker)
		names_add_once(pool, &candidates, by_linker);
	names_add_once(pool, &candidates,
		       path_join(pool, path_parent(pool, runtime->loader.path), soname));
	return candidates;
}

static bool lacks_only_the_driver(const struct backend *backend, const struct chain *chain)
{
	FOR_EACH(library, *chain) {
		if (library->damage)
			return false;
		if (!library->path && !backend_is_driver_library(backend, library->name))
			return false;
	}
	return true;
}

/* The loader keeps the first that loads. Where none does, the first is the one to explain. */
static void load_adapter(struct pool *pool, struct runtime *runtime, struct names candidates)
{
	const struct chain before = runtime->chain;

	FOR_EACH(path, candidates) {
		struct chain chain = { 0 };

		if (!sysroot_is_file(runtime->linker.root, *path))
			continue;
		FOR_EACH(library, before)
			LIST_ADD(pool, chain, *library);

		struct library adapter =
			linker_load(pool, &runtime->linker, &chain, &runtime->loader, *path);
		bool loads = lacks_only_the_driver(runtime->backend, &chain);

		if (loads || !runtime->adapter.path) {
			runtime->adapter = adapter;
			runtime->chain = chain;
		}
		if (loads)
			return;
	}
}

static const char *signature_in(struct pool *pool, const char *system_root, const char *path)
{
	const char *outside = path ? sysroot_outside(pool, system_root, path) : NULL;

	return outside ? oneapi_signature(pool, outside) : NULL;
}

/* A program has its C++ library before it has the loader, and all that follows shares that copy. */
static void load_program(struct pool *pool, struct runtime *runtime,
			 const struct environment *environment)
{
	struct names first = { 0 };

	names_extend(pool, &first, environment->preloads);
	names_extend(pool, &first, environment->machine_preloads);
	names_add(pool, &first, "libstdc++.so.6");
	FOR_EACH(name, first) {
		const char *path = linker_find(pool, &runtime->linker, NULL, *name);

		if (path && !chain_find(&runtime->chain, *name))
			linker_load(pool, &runtime->linker, &runtime->chain, NULL, path);
	}
}

struct runtime runtime_examine(struct pool *pool, const struct backend *backend,
			       const struct oneapi *oneapi, const char *entry,
			       const struct environment *environment,
			       struct adapter_packages packages)
{
	const char *root = environment->linker.root;
	struct names sycl = sysroot_glob(pool, root, oneapi->library_directory, "libsycl.so.[0-9]");
	struct runtime runtime = {
		.backend = backend,
		.oneapi = *oneapi,
		.active = entry,
		.linker = environment->linker,
		.loader_signature = signature_in(pool, root, oneapi->loader),
		.sycl_signature = signature_in(pool, root, sycl.count ? sycl.items[0] : NULL),
	};

	if (oneapi->layout != ONEAPI_VERSIONED && runtime.sycl_signature)
		runtime.oneapi.version = runtime.sycl_signature;
	runtime.title = runtime.oneapi.version
				? text_format(pool, "oneAPI %s", runtime.oneapi.version)
				: "DPC++";
	if (!entry) {
		runtime.linker.library_path = oneapi_library_path(pool, root, oneapi);
		names_extend(pool, &runtime.linker.library_path, environment->linker.library_path);
	}
	load_program(pool, &runtime, environment);
	runtime.loader = linker_load(pool, &runtime.linker, &runtime.chain, NULL,
				     entry ? entry : oneapi->loader);
	if (runtime.loader.path)
		load_adapter(pool, &runtime, adapter_candidates(pool, &runtime, environment));
	if (runtime.adapter.path)
		runtime.origin = origin_of(pool, root, backend, packages, runtime.adapter.path);
	return runtime;
}

const struct release *runtime_release(const struct runtime *runtime,
				      const struct manifest *manifest)
{
	FOR_EACH(release, manifest->releases)
		if (text_equal(release->version, runtime->oneapi.version))
			return release;
	return NULL;
}

void runtime_judge_fit(struct pool *pool, struct runtime *runtime, const struct manifest *manifest,
		       bool may_load)
{
	const struct library *adapter = &runtime->adapter;
	const char *root = runtime->linker.root;
	struct error unreadable;
	struct bytes image;

	if (!adapter->path || adapter->damage)
		return;
	if (!file_map(pool, sysroot_outside(pool, root, adapter->path) ?: "", &image,
		      &unreadable)) {
		runtime->fit = (struct verdict){ .answer = FIT_UNKNOWN,
						 .reason = text_copy(pool, unreadable.cause) };
		return;
	}
	runtime->interface = interface_of_adapter(pool, image, &adapter->elf);
	if (!runtime->interface.release && !runtime->origin.altered)
		runtime->interface.release = runtime->origin.release;

	struct loader_interface loader = interface_of_loader(
		pool, sysroot_outside(pool, root, runtime->oneapi.loader) ?: "", may_load);

	loader.path = runtime->oneapi.loader;
	runtime->fit =
		fit_judge(pool, &runtime->interface, &loader, runtime_release(runtime, manifest));
}

bool runtime_has_misfit(const struct runtime *runtime)
{
	return runtime->fit.answer == FIT_MISFIT && !runtime->fit.in_part;
}

const char *runtime_umf_name(const struct runtime *runtime)
{
	FOR_EACH(name, runtime->adapter.elf.needed)
		if (text_starts(*name, "libumf.so"))
			return *name;
	return NULL;
}

const struct library *runtime_umf(const struct runtime *runtime)
{
	const char *name = runtime_umf_name(runtime);
	const struct library *umf = name ? chain_find(&runtime->chain, name) : NULL;

	return umf && umf->path && !umf->damage ? umf : NULL;
}

const char *runtime_find(struct pool *pool, const struct runtime *runtime, const char *name)
{
	const struct library *loaded = chain_find(&runtime->chain, name);

	return loaded ? loaded->path : linker_find(pool, &runtime->linker, &runtime->loader, name);
}
