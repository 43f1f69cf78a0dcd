#include "urpack/pack/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/text.h"
#include "urpack/io/digest.h"
#include "urpack/io/parallel.h"
#include "urpack/pack/node_package.h"
#include "urpack/pack/numbering/earlier_builds.h"
#include "urpack/pack/numbering/numbering.h"

/* One format of one package, on its way. */
struct format_job {
	const struct package *package;
	struct format format;
	struct names names;
	bool unchanged;
	struct bytes contents[FORMAT_MOST_FILES];
};

struct format_jobs LIST_OF(struct format_job);

static bool add_job(struct pool *pool, const struct package *package, const struct format *format,
		    struct format_jobs *jobs, struct error *err)
{
	struct format_job *job = LIST_ADD(pool, *jobs, { .package = package, .format = *format });

	return format_file_names(pool, format, package, &job->names, err);
}

static bool jobs_add_adapter(struct pool *pool, const struct output *output,
			     const struct package *package, bool debug_symbols,
			     struct format_jobs *jobs, struct error *err)
{
	FOR_EACH(format, output->formats) {
		if (format->kind == PACKAGE_NODE ||
		    (format->kind == PACKAGE_DEBUG && !debug_symbols))
			continue;
		if (format->suits && !format->suits(&package->id))
			continue;
		if (!add_job(pool, package, format, jobs, err))
			return false;
	}
	return true;
}

/* One of oneapi-ur's packages serves all the items of a distribution. */
static bool has_node_file(struct output_files files, const char *format, const char *release)
{
	FOR_EACH(file, files)
		if (file->kind == PACKAGE_NODE && text_equal(file->format, format) &&
		    text_equal(package_distribution(file->release), package_distribution(release)))
			return true;
	return false;
}

/* The packages of oneapi-ur that go with the adapter, unless `earlier` has them. */
static bool jobs_add_node(struct pool *pool, const struct output *output,
			  const struct package *adapter, struct output_files earlier,
			  struct format_jobs *jobs, struct error *err)
{
	FOR_EACH(format, output->formats) {
		if (format->kind != PACKAGE_NODE || !node_program_suits(adapter))
			continue;
		if (has_node_file(earlier, format->name, adapter->id.release))
			continue;

		struct package *package = pool_alloc(pool, sizeof(*package));
		enum node_status status;

		if (!node_package_describe(pool, adapter, format, output->published, package,
					   &status, err) ||
		    !add_job(pool, package, format, jobs, err))
			return false;
		jobs->items[jobs->count - 1].unchanged =
			status == NODE_SUPERSEDED || (status == NODE_PUBLISHED && !output->rewrite);
	}
	return true;
}

/* The same for a dry run, which knows only the adapter's identity. They cannot be written. */
static bool jobs_add_node_patterns(struct pool *pool, const struct output *output,
				   const struct package *adapter, struct output_files earlier,
				   struct format_jobs *jobs, struct error *err)
{
	struct package *package = pool_alloc(pool, sizeof(*package));

	package->id = node_package_pattern(pool, &adapter->id);
	FOR_EACH(format, output->formats) {
		if (format->kind != PACKAGE_NODE || !output->options.node_program)
			continue;
		if (!has_node_file(earlier, format->name, package->id.release) &&
		    !add_job(pool, package, format, jobs, err))
			return false;
	}
	return true;
}

/* The directory may not exist yet; then the nearest one above it decides. */
bool output_check_directory(struct pool *pool, const char *directory, struct error *err)
{
	const char *nearest = path_absolute(pool, directory);
	struct stat info;

	while (lstat(nearest, &info) < 0 && errno == ENOENT)
		nearest = path_parent(pool, nearest);
	if (faccessat(AT_FDCWD, path_join(pool, nearest, "."), W_OK | X_OK, AT_EACCESS) < 0)
		return fail(err, "name a directory that you can write with --output",
			    "cannot write into %s: %m", directory);
	return true;
}

bool output_needs_source(const struct output *output)
{
	FOR_EACH(format, output->formats)
		if (format->kind == PACKAGE_SOURCE)
			return true;
	return false;
}

static void list_job(struct pool *pool, const struct output *output, const struct format_job *job,
		     struct item item, struct output_files *files)
{
	FOR_EACH(name, job->names)
		LIST_ADD(pool, *files,
			 { .path = path_join(pool, output->directory, *name),
			   .format = job->format.name,
			   .kind = job->format.kind,
			   .item = item,
			   .release = text_copy(pool, job->package->id.release),
			   .unchanged = job->unchanged });
}

static const char *path_of(struct pool *pool, const struct output *output,
			   const struct format_job *job)
{
	return path_join(pool, output->directory, job->names.items[job->names.count - 1]);
}

/*
 * The highest build number that these files have in the output directory, which is where a build
 * with no --release goes on from.
 */
static unsigned long number_in_directory(struct pool *pool, const struct output *output,
					 struct format_jobs jobs)
{
	unsigned long highest = 0;

	FOR_EACH(job, jobs)
		highest = MAX(highest,
			      earlier_builds_highest_number(pool, path_of(pool, output, job)));
	return output->options.release ? 0 : highest;
}

bool output_plan(struct pool *pool, const struct output *output,
		 const struct package_settings *settings, struct item item, const struct arch *arch,
		 bool debug_symbols, struct output_files *files, struct error *err)
{
	struct package package = {
		.id = package_identify(pool, settings, item, arch, output->options.release),
	};
	struct format_jobs jobs = { 0 };

	package.id.release = numbering_next_release(pool, output->published, &package.id);
	if (!jobs_add_adapter(pool, output, &package, debug_symbols, &jobs, err))
		return false;
	numbering_raise(pool, &package.id, number_in_directory(pool, output, jobs));
	jobs.count = 0;
	if (!jobs_add_adapter(pool, output, &package, debug_symbols, &jobs, err) ||
	    !jobs_add_node_patterns(pool, output, &package, *files, &jobs, err))
		return false;
	FOR_EACH(job, jobs)
		list_job(pool, output, job, item, files);
	return true;
}

static bool render(struct pool *pool, size_t index, void *data, struct error *err)
{
	struct format_job *job = (struct format_job *)data + index;

	if (job->unchanged || job->format.write(pool, job->package, job->contents, err))
		return true;
	return fail_in(err, "%s as %s", job->package->id.name, job->format.name);
}

static bool publish(struct pool *pool, const struct output *output, const struct format_job *job,
		    struct item item, struct output_files *files, struct error *err)
{
	size_t first = files->count;

	list_job(pool, output, job, item, files);
	if (job->unchanged)
		return true;
	for (size_t i = 0; i < job->names.count; i++) {
		struct output_file *file = &files->items[first + i];

		if (!file_publish(file->path, job->format.mode, job->contents[i], err) ||
		    !earlier_builds_move_aside(pool, file->path, output->options.release, err))
			return false;
		file->size = job->contents[i].size;
		file->sha256 = digest_of(pool, job->contents[i]);
	}
	return true;
}

/* A format that the site lacks is still written, under the release that the others have. */
static void skip_published(const struct output *output, const struct package *package,
			   struct format_jobs jobs)
{
	bool any = false;

	FOR_EACH(job, jobs) {
		job->unchanged = numbering_site_has_file(output->published,
							 job->names.items[job->names.count - 1],
							 package->id.release);
		any |= job->unchanged;
	}
	if (any)
		log_step("%s has not changed since the site's release %s", package->id.name,
			 package->id.release);
}

/* Two items of a manifest may differ in their release alone, which --release takes away. */
static bool check_names(struct pool *pool, const struct output *output, struct format_jobs jobs,
			struct output_files earlier, struct error *err)
{
	FOR_EACH(job, jobs) {
		const char *path = path_of(pool, output, job);

		FOR_EACH(file, earlier)
			if (text_equal(file->path, path))
				return fail(
					err,
					"give each a distribution of its own in the manifest, as "
					"in \"release\": \"1.el8\", and leave --release out",
					"two items would both be written as %s", path_name(path));
	}
	return true;
}

/* An adapter's package under one build number, and its formats. */
struct draft {
	struct package package;
	struct format_jobs jobs;
	bool is_published;
};

/* Numbers the package, from `lowest` up, and lists its files. */
static bool draft_prepare(struct pool *pool, const struct output *output, struct package package,
			  unsigned long lowest, struct draft *draft, struct error *err)
{
	*draft = (struct draft){ .package = package };
	draft->is_published =
		numbering_choose_release(pool, output->published, lowest, &draft->package);
	return jobs_add_adapter(pool, output, &draft->package,
				package.artifact->debug_symbols.size > 0, &draft->jobs, err);
}

/* The first of the adapter's files that the output directory has with other bytes, or NULL. */
static const char *first_clash(struct pool *pool, const struct output *output,
			       struct format_jobs jobs)
{
	FOR_EACH(job, jobs) {
		const char *path = path_of(pool, output, job);

		if (job->format.kind != PACKAGE_NODE && !job->unchanged &&
		    earlier_builds_clash(pool, path, job->contents[job->names.count - 1]))
			return path;
	}
	return NULL;
}

/* Makes the bytes of every file. A package that has changed takes the next build number. */
static bool draft_render(struct pool *pool, const struct output *output, struct package package,
			 struct output_files earlier, struct draft *draft, struct error *err)
{
	if (!draft_prepare(pool, output, package, 0, draft, err))
		return false;
	for (unsigned long number = number_in_directory(pool, output, draft->jobs);; number++) {
		if (!draft_prepare(pool, output, package, number, draft, err) ||
		    !check_names(pool, output, draft->jobs, earlier, err))
			return false;
		if (draft->is_published && !output->rewrite)
			skip_published(output, &draft->package, draft->jobs);
		if (!jobs_add_node(pool, output, &draft->package, earlier, &draft->jobs, err) ||
		    !parallel_run(pool, draft->jobs.count, parallel_processors(), render,
				  draft->jobs.items, err))
			return false;

		const char *clash = first_clash(pool, output, draft->jobs);

		if (!clash || draft->is_published)
			return true;
		if (output->options.release) {
			log_warning("%s gets other contents under the same version, so a node that "
				    "has it will not upgrade; raise --release, or leave it out",
				    clash);
			return true;
		}
	}
}

bool output_write(struct pool *pool, const struct output *output,
		  const struct package_settings *settings, const struct artifact *artifact,
		  struct output_files *files, struct error *err)
{
	AUTO_POOL struct pool scratch = { 0 };
	struct package package;
	struct draft draft;

	/* The directory is there for 'urpack repo' even when nothing has changed. */
	if (!package_describe(&scratch, settings, artifact, output->options, &package, err) ||
	    !draft_render(&scratch, output, package, *files, &draft, err) ||
	    !directory_create(output->directory, err))
		return false;
	FOR_EACH(job, draft.jobs)
		if (!publish(pool, output, job, artifact->item, files, err))
			return false;
	return true;
}
