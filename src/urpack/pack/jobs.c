#include "urpack/pack/jobs.h"

#include "lib/base/text.h"
#include "urpack/pack/node_package.h"

static bool add_job(struct pool *pool, const struct package *package, const struct format *format,
		    struct format_jobs *jobs, struct error *err)
{
	struct format_job *job = LIST_ADD(pool, *jobs, { .package = package, .format = *format });

	return format_file_names(pool, format, &package->id, &job->names, err);
}

bool jobs_add_adapter(struct pool *pool, const struct output *output, const struct package *package,
		      bool debug_symbols, struct format_jobs *jobs, struct error *err)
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

bool jobs_add_node(struct pool *pool, const struct output *output, const struct package *adapter,
		   struct output_files earlier, struct format_jobs *jobs, struct error *err)
{
	FOR_EACH(format, output->formats) {
		if (format->kind != PACKAGE_NODE || !node_program_suits(adapter))
			continue;
		if (has_node_file(earlier, format->name, adapter->id.release))
			continue;

		struct package *package = pool_alloc(pool, sizeof(*package));
		enum node_standing standing;

		if (!node_package_describe(pool, adapter, format, output->published, package,
					   &standing, err) ||
		    !add_job(pool, package, format, jobs, err))
			return false;
		jobs->items[jobs->count - 1].unchanged =
			standing == NODE_OUTDONE ||
			(standing == NODE_PUBLISHED && !output->rewrite);
	}
	return true;
}

bool jobs_add_node_patterns(struct pool *pool, const struct output *output,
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
