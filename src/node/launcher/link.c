/*
 * The device link is icpx's own. The launcher hands it the units that take part as bundles with no
 * code for the host. Those of an archive come in an archive, so that icpx takes only the members
 * that the linker takes.
 */
#include "node/launcher/link.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "node/launcher/step.h"

struct link_survey link_survey(struct pool *pool, const struct invocation *invocation)
{
	struct link_survey survey = { .files = inputs_find(pool, invocation) };

	FOR_EACH(file, survey.files) {
		survey.has_linked_images |= file->units.has_linked_images;
		names_extend(pool, &survey.replaced, file->units.replaced);
		FOR_EACH(unit, file->units) {
			survey.has_units = true;
			survey.has_bundles |= !unit->id;
			if (unit->id && !unit->finished)
				names_add(pool, &survey.unfinished, unit->id);
		}
	}
	survey.replaced = names_sorted(pool, survey.replaced);
	survey.unfinished = names_without(pool, survey.unfinished, survey.replaced);
	return survey;
}

bool link_needs_sycl(const struct invocation *invocation, const struct link_survey *survey)
{
	/* -fsycl would make a second copy of what -fsycl-link has made of the bundles. */
	bool is_linked =
		survey->has_bundles && survey->has_linked_images && !survey->unfinished.count;
	bool has_sycl = survey->has_units || survey->has_linked_images;

	return invocation->sycl == SYCL_ON ||
	       (has_sycl && !is_linked && !invocation->partial && !invocation->fully_static);
}

struct device_link {
	struct pool *pool;
	const struct settings *settings;
	const struct invocation *invocation;
	const struct link_survey *survey;
	struct site_flags flags;
	const char *directory; /* temporary; NULL until a file is written */
	size_t written; /* the number of files in it */
	struct buffer response; /* a response file, for what a command line may have no room for */
	struct names replaced; /* the ids of the units whose code this link makes */
	struct names archives; /* those whose members were all taken */
	struct error *err;
	bool failed;
};

static int by_bytes(const void *one, const void *other)
{
	return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static bool was_replaced(const struct link_survey *survey, const struct unit *unit)
{
	return unit->id && survey->replaced.count &&
	       bsearch(&unit->id, survey->replaced.items, survey->replaced.count, sizeof(unit->id),
		       by_bytes);
}

/* The unit's architectures, of one backend or, for NULL, of all. */
static struct names archs_of(struct pool *pool, const struct unit *unit,
			     const struct backend *backend)
{
	struct names archs = { 0 };

	FOR_EACH(bitcode, unit->bitcodes) {
		const char *arch = bitcode_arch(pool, bitcode);

		if (arch && (!backend || strstr(bitcode->target, compiler_of(backend)->triple)))
			names_add(pool, &archs, arch);
	}
	return archs;
}

/* One of the link's GPUs that the unit's kernels will not run on, or NULL. */
static const char *missing_arch(struct pool *pool, const struct device_link *link,
				const struct unit *unit)
{
	FOR_EACH(gpu, link->flags.gpus) {
		struct names archs = archs_of(pool, unit, gpu->backend);

		if (unit->finished ? !compiler_of(gpu->backend)->runs_on(archs, gpu->arch)
				   : !names_has(archs, gpu->arch))
			return gpu->arch;
	}
	return NULL;
}

static bool takes_part(const struct device_link *link, const struct input_file *file,
		       const struct unit *unit)
{
	const struct invocation *invocation = link->invocation;

	if (!unit->bitcodes.count || was_replaced(link->survey, unit))
		return false;
	if (!unit->id)
		return !file->icpx_reads_it;
	if (!unit->finished)
		return true;
	FOR_EACH(option, invocation->device_link_options)
		if (!names_has(unit->options, *option))
			return true;
	return unit->exports && (link->survey->unfinished.count || link->survey->has_bundles ||
				 invocation->sources.count);
}

/* Gives the path, which is of no use once the link has failed. */
static const char *write_file(struct device_link *link, const char *suffix, struct bytes content)
{
	if (link->failed ||
	    (!link->directory && !step_directory(link->pool, &link->directory, link->err))) {
		link->failed = true;
		return "";
	}

	const char *path =
		text_format(link->pool, "%s/%zu%s", link->directory, link->written++, suffix);

	link->failed = !file_write(path, 0600, content, link->err);
	return path;
}

static void add_to_response(struct device_link *link, const char *word)
{
	buffer_format(&link->response, "\"");
	for (; *word; word++)
		buffer_add(&link->response, (char[]){ '\\', *word }, 2);
	buffer_format(&link->response, "\"\n");
}

/* Finished code stays where this link would make code for fewer targets. */
static void replace_unit(struct pool *pool, struct device_link *link, const char *path,
			 const struct unit *unit)
{
	struct names archs = archs_of(pool, unit, NULL);
	size_t lost = names_without(pool, archs, link->flags.archs).count;

	if (!unit->finished && lost == unit->bitcodes.count) {
		link->failed = true;
		error_set(link->err, "compile and link it with the same -fsycl-targets",
			  "%s has SYCL code for %s alone, so this link would lose its kernels",
			  path, names_join(pool, archs, ", "));
	} else if (!unit->finished || !lost) {
		names_add(link->pool, &link->replaced, text_copy(link->pool, unit->id));
	}
}

static void leave_to_new_driver(struct device_link *link, const char *path, const struct unit *unit)
{
	names_add(link->pool, &link->replaced, unit->id);
	if (link->invocation->new_driver)
		return;
	link->failed = true;
	error_set(link->err, "give that option to the link too",
		  "%s was compiled with --offload-new-driver, so this link would lose its kernels",
		  path);
}

static void add_bundles(struct device_link *link, const struct input_file *file)
{
	AUTO_POOL struct pool pool = { 0 };
	struct units units = inputs_read_units(&pool, file->path);
	struct buffer archive = { .pool = &pool };
	/* Only a later link shows which members are needed, so this one must make code of all. */
	bool takes_all = link->invocation->device_link_only || link->invocation->partial;

	if (takes_all && file->is_archive) {
		if (names_has(link->archives, file->path))
			return;
		names_add(link->pool, &link->archives, file->path);
	}
	FOR_EACH(unit, units) {
		if (!takes_part(link, file, unit))
			continue;
		if (unit->id)
			replace_unit(&pool, link, file->path, unit);
		/* Should icpx read the file after all, it takes nothing from a copy in an archive.
		 */
		if (!unit->id || (file->is_archive && !takes_all))
			inputs_add_member(&archive, unit_as_bundle(&pool, unit));
		else
			add_to_response(link, write_file(link, ".o", unit_as_bundle(&pool, unit)));
	}
	if (archive.size)
		add_to_response(link, write_file(link, ".a", buffer_bytes(&archive)));
}

static void add_file(struct device_link *link, const struct input_file *file)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *missing = NULL;
	bool is_needed = false;

	FOR_EACH(unit, file->units) {
		if (!unit->bitcodes.count)
			leave_to_new_driver(link, file->path, unit);
		else if (!missing)
			missing = missing_arch(&pool, link, unit);
		is_needed |= takes_part(link, file, unit);
	}
	if (is_needed)
		add_bundles(link, file);
	if (missing)
		step_warn("%s has SYCL code that was not compiled for %s, so its kernels will not "
			  "run on that GPU; compile and link it with the same targets: -fsycl %s",
			  file->path, missing,
			  names_join(&pool, link->settings->target_flags, " "));
}

static struct bytes with_replacements(const struct device_link *link, struct object *object)
{
	struct names ids = names_sorted(link->pool, link->replaced);

	FOR_EACH(id, ids)
		unit_replace(object, *id);
	return object_write(object);
}

/* The output of -fsycl-link is what lets another linker take the unfinished units. */
static bool complete_output(const struct device_link *link, struct error *err)
{
	const char *path = link->invocation->output ?: "a.out";
	struct object object;
	struct bytes file;

	if (!path_is_file(path))
		return true;
	return file_read(link->pool, path, SIZE_MAX, &file, err) &&
	       (!object_read(link->pool, file, &object) || !object.symbol_table ||
		file_publish(path, 0644, with_replacements(link, &object), err));
}

/* icpx -fsycl-link fails on an archive, and it has the members' bitcode already. */
static void leave_out_archives(struct device_link *link)
{
	struct names words = link->flags.is_respelled ? link->flags.words : link->invocation->words;

	link->flags.words = (struct names){ 0 };
	link->flags.is_respelled = true;
	FOR_EACH(word, words)
		if (!names_has(link->archives, *word))
			names_add(link->pool, &link->flags.words, *word);
}

/* Ours go first: of two groups with one name, the linker keeps the first. */
static void add_inputs(struct device_link *link, struct names *command)
{
	struct pool *pool = link->pool;
	struct object object = object_empty(pool);

	if (link->replaced.count && !link->invocation->device_link_only)
		names_add(pool, command, write_file(link, ".o", with_replacements(link, &object)));
	if (link->flags.is_respelled)
		FOR_EACH(word, link->flags.words)
			add_to_response(link, *word);
	if (link->response.size)
		names_add(pool, command,
			  text_format(pool, "@%s",
				      write_file(link, ".rsp", buffer_bytes(&link->response))));
	if (!link->flags.is_respelled)
		names_extend(pool, command, link->flags.words);
}

bool link_run(struct pool *pool, const struct settings *settings,
	      const struct invocation *invocation, const struct link_survey *survey, int *status,
	      struct error *err)
{
	struct device_link link = { .pool = pool,
				    .settings = settings,
				    .invocation = invocation,
				    .survey = survey,
				    .flags = site_flags_for(pool, settings, invocation),
				    .response.pool = pool,
				    .err = err };
	struct names command = { 0 };

	names_add(pool, &command, settings->compiler);
	if (invocation->sycl != SYCL_ON)
		names_add(pool, &command, "-fsycl");
	/* Other linkers make position-independent programs by default. */
	if (invocation->device_link_only)
		names_add(pool, &command, "-fPIC");
	names_extend(pool, &command, link.flags.added);
	/* icpx warns of a step of its own for each archive, which -Werror would stop at. */
	if (survey->has_units)
		names_add(pool, &command, "-Wno-override-module");
	FOR_EACH(file, survey->files)
		add_file(&link, file);
	if (invocation->device_link_only && link.archives.count)
		leave_out_archives(&link);
	add_inputs(&link, &command);
	if (link.failed)
		return false;
	if (invocation->sycl != SYCL_ON && invocation->no_default_libraries)
		names_extend(pool, &command, settings->runtime_libraries);
	if (!link.directory)
		return step_become(command, err);
	if (!step_run(command, NULL, status, err))
		return false;
	return *status != 0 || !invocation->device_link_only || invocation->dry_run ||
	       complete_output(&link, err);
}
