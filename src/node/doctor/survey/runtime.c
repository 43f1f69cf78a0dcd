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

static bool loader_is_linked_in(const struct runtime *runtime)
{
	return text_equal(runtime->loader.path, runtime->libsycl.path);
}

static const char *beside_loader(struct pool *pool, const struct runtime *runtime)
{
	return path_join(pool, path_parent(pool, runtime->loader.path),
			 backend_soname(pool, runtime->backend));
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
	/* From 2026.2 the loader is part of libsycl, and looks in its own directory first. */
	if (loader_is_linked_in(runtime))
		names_add_once(pool, &candidates, beside_loader(pool, runtime));
	if (by_linker)
		names_add_once(pool, &candidates, by_linker);
	names_add_once(pool, &candidates, beside_loader(pool, runtime));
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

/* The loader keeps the first adapter that loads. If none does, doctor explains the first. */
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

static void load_if_found(struct pool *pool, struct runtime *runtime, const char *name)
{
	const char *path = linker_find(pool, &runtime->linker, NULL, name);

	if (path && !chain_find(&runtime->chain, name))
		linker_load(pool, &runtime->linker, &runtime->chain, NULL, path);
}

/* Adds the libraries that are loaded before the adapter, and gives the one at `entry`. */
static struct library load_program(struct pool *pool, struct runtime *runtime,
				   const struct environment *environment)
{
	FOR_EACH(name, environment->preloads)
		load_if_found(pool, runtime, *name);
	FOR_EACH(name, environment->machine_preloads)
		load_if_found(pool, runtime, *name);
	/* A program loads its C++ library before libsycl, and later libraries share that copy. */
	if (runtime->program)
		program_load(pool, runtime->program, &runtime->linker, &runtime->chain);
	else
		load_if_found(pool, runtime, "libstdc++.so.6");
	FOR_EACH(library, runtime->chain)
		if (text_equal(library->path, runtime->entry))
			return *library;
	return linker_load(pool, &runtime->linker, &runtime->chain, NULL, runtime->entry);
}

static void load_runtime(struct pool *pool, struct runtime *runtime,
			 const struct environment *environment)
{
	const char *root = runtime->linker.root;

	runtime->loader = load_program(pool, runtime, environment);
	if (runtime->oneapi.libsycl)
		runtime->libsycl = runtime->loader;
	/* The search path chooses the loader, which may not be the one beside libsycl. */
	if (names_has(runtime->libsycl.elf.needed, LOADER_NAME))
		runtime->loader =
			*(chain_find(&runtime->chain, LOADER_NAME) ?: &(struct library){ 0 });
	runtime->sycl_signature = signature_in(pool, root, runtime->libsycl.path);
	runtime->loader_signature = signature_in(pool, root, runtime->loader.path);
}

const struct release *runtime_release(const struct runtime *runtime,
				      const struct manifest *manifest)
{
	FOR_EACH(release, manifest->releases)
		if (text_equal(release->version, runtime->oneapi.version))
			return release;
	return NULL;
}

struct probe_options runtime_probe_options(struct pool *pool, const struct survey *survey,
					   const struct runtime *runtime)
{
	struct probe_options options = { .time_limit = survey->request.time_limit,
					 .deadline = survey->request.deadline };

	names_add(pool, &options.environment,
		  text_format(pool, "LD_LIBRARY_PATH=%s",
			      names_join(pool, runtime->linker.library_path, ":")));
	return options;
}

static void judge_adapter(struct pool *pool, const struct survey *survey, struct runtime *runtime)
{
	const struct library *adapter = &runtime->adapter;
	const char *root = runtime->linker.root;
	struct error unreadable;
	struct bytes image;

	if (!adapter->path)
		return;
	/* The linker's model has just read this file, and has recorded any failure as damage. */
	if (!file_map(pool, sysroot_outside(pool, root, adapter->path) ?: "", &image, &unreadable))
		image = text_bytes("");
	runtime->origin = origin_of(pool, survey, adapter->path, image);
	if (adapter->damage)
		return;
	runtime->build = build_record_find(pool, image);
	runtime->interface = interface_of_adapter(pool, image, &adapter->elf);
	if (!runtime->interface.release && !runtime->origin.altered)
		runtime->interface.release = runtime->origin.release;

	const char *path = sysroot_outside(pool, root, runtime->loader.path) ?: "";
	struct loader_interface loader =
		runtime->may_load && !loader_is_linked_in(runtime)
			? loader_ask(pool, runtime->backend, path,
				     runtime_probe_options(pool, survey, runtime))
			: interface_of_loader(pool, path, false);

	loader.path = runtime->loader.path;
	runtime->fit = fit_judge(pool, &runtime->interface, &loader,
				 runtime_release(runtime, survey->request.manifest));
}

static bool is_for_another_release(const struct runtime *runtime)
{
	return runtime_has_misfit(runtime) && !runtime->fit.of_slots;
}

/* The guard of another release's adapter passes the loader on to an adapter that fits. */
static void follow_hand_over(struct pool *pool, const struct survey *survey,
			     const struct runtime *before, struct runtime *runtime)
{
	const char *soname = backend_soname(pool, runtime->backend);
	struct names others = { 0 };

	names_add(pool, &others, beside_loader(pool, runtime));
	FOR_EACH(directory, runtime->linker.library_path)
		names_add_once(pool, &others, path_join(pool, *directory, soname));
	FOR_EACH(path, others) {
		struct runtime next = *before;

		load_adapter(pool, &next, (struct names){ path, 1 });
		if (!next.adapter.path || !lacks_only_the_driver(next.backend, &next.chain))
			continue;
		judge_adapter(pool, survey, &next);
		if (!is_for_another_release(&next)) {
			*runtime = next;
			return;
		}
	}
}

void runtime_examine(struct pool *pool, const struct survey *survey,
		     const struct environment *environment, struct runtime *runtime)
{
	load_runtime(pool, runtime, environment);
	if (!runtime->oneapi.version)
		runtime->oneapi.version =
			runtime->libsycl.path ? runtime->sycl_signature : runtime->loader_signature;
	runtime->title = runtime->oneapi.version
				 ? text_format(pool, "oneAPI %s", runtime->oneapi.version)
				 : "DPC++";
	if (!runtime->loader.path)
		return;

	const struct runtime before = *runtime;

	load_adapter(pool, runtime, adapter_candidates(pool, runtime, environment));
	judge_adapter(pool, survey, runtime);
	if (runtime->interface.hands_over && is_for_another_release(runtime) &&
	    !environment->force_load)
		follow_hand_over(pool, survey, &before, runtime);
}

bool runtime_has_misfit(const struct runtime *runtime)
{
	return runtime->fit.answer == FIT_MISFIT && !runtime->fit.in_part;
}

bool runtime_is_outdated(const struct runtime *runtime)
{
	const struct origin *origin = &runtime->origin;

	if (runtime->build.urpack || !runtime->interface.tables.count)
		return false;
	/* The first adapters had no guard, so only their package's version tells. */
	return runtime->interface.guard || (origin->kind != ORIGIN_FOREIGN && !origin->altered &&
					    !strstr(origin->version ?: "", "urpack"));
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
