#include "node/flags/flags.h"

#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/log.h"
#include "lib/base/path.h"
#include "lib/base/program.h"
#include "lib/oneapi/interface.h"
#include "node/flags/icpx.h"
#include "node/flags/store.h"
#include "node/vendor/driver.h"

/* The newest of them that has a compiler, or NULL. */
static const struct oneapi *with_compiler(struct pool *pool, struct oneapis oneapis)
{
	const struct oneapi *found = NULL;

	FOR_EACH(oneapi, oneapis)
		if (icpx_of(pool, NULL, oneapi))
			found = oneapi;
	return found;
}

/* The icpx on PATH may be a wrapper script or ccache, which would start the launcher again. */
static const struct oneapi *oneapi_to_launch(struct pool *pool, const char *icpx)
{
	const char *own = oneapi_place_of_program(pool);
	struct names places = { 0 };

	if (icpx)
		names_add(pool, &places, icpx_prefix(pool, NULL, icpx));
	names_extend(pool, &places, oneapi_active_places(pool));
	if (own)
		names_add(pool, &places, own);
	names_extend(pool, &places, oneapi_places(pool, NULL, (struct names){ 0 }));
	FOR_EACH(place, places) {
		const struct oneapi *found = with_compiler(pool, oneapi_find(pool, *place));

		if (found)
			return found;
	}
	return NULL;
}

static bool check_compiler(const char *icpx, const struct choice *choice, struct error *err)
{
	FOR_EACH(arch, choice->archs) {
		const char *target = compiler_of(choice->backend)->target_for(*arch);

		if (target && choice_needs_triple(choice, target) &&
		    !icpx_check_arch(icpx, choice->backend, target, err))
			return false;
	}
	return icpx_check(NULL, icpx, choice->backend, err);
}

/* The bare flags need no compiler here, and leave *oneapi NULL unless one is named. */
static bool find_compiler(struct pool *pool, const struct flags_request *request,
			  struct choices choices, const struct oneapi **oneapi, struct error *err)
{
	const char *root = request->oneapi_root, *icpx = icpx_on_path(pool);

	if (root) {
		*oneapi = with_compiler(pool, oneapi_find(pool, root));
		if (!*oneapi)
			return fail(err,
				    "name " ONEAPI_DEFAULT_ROOT
				    ", a compiler/YYYY.N directory or a prefix",
				    "no oneAPI compiler in %s", root);
	} else if (request->format->asset) {
		*oneapi = oneapi_to_launch(pool, icpx);
		if (!*oneapi)
			return fail(err, "load oneAPI's compiler, or name it with --oneapi-root",
				    "--format %s needs icpx, and none was found",
				    request->format->name);
	}
	if (*oneapi)
		icpx = icpx_of(pool, NULL, *oneapi);
	FOR_EACH(choice, choices)
		if (icpx && !check_compiler(icpx, choice, err))
			return false;
	return true;
}

static bool choose(struct pool *pool, const struct flags_request *request, struct choice *choice,
		   struct error *err)
{
	const struct backend *backend = choice->backend;
	struct toolkits toolkits = { 0 };

	FOR_EACH(named, request->toolkits)
		if (named->backend == backend &&
		    !compiler_of(backend)->read_toolkits(pool, named->path, &toolkits, err))
			return false;
	if (!toolkits.count)
		toolkits = choice_toolkits(pool, NULL, backend);
	if (!choice_make(pool, choice, toolkits, err))
		return false;
	if (choice->plan.caveat)
		log_warning("%s", choice->plan.caveat);
	return true;
}

static void warn_of_unused_toolkits(const struct flags_request *request, struct choices choices)
{
	FOR_EACH(named, request->toolkits) {
		bool used = false;

		FOR_EACH(choice, choices)
			used |= choice->backend == named->backend;
		if (!used)
			log_warning("--%s is not used, since nothing is compiled for %s",
				    compiler_of(named->backend)->toolkit_option,
				    named->backend->devices);
	}
}

/* Adds the prefix to the module if it has an adapter for one of the choices. */
static bool take_adapter(struct pool *pool, const char *prefix, const struct oneapi *oneapi,
			 struct flags *flags, struct error *err)
{
	const char *directory = path_absolute(pool, path_join(pool, prefix, "lib"));

	/* On the front of the path, oneAPI's other libraries would displace the system's. */
	if (text_equal(path_real(pool, directory), path_real(pool, oneapi->library_directory)))
		return true;
	FOR_EACH(choice, flags->choices) {
		const char *path =
			path_join(pool, directory, backend_soname(pool, choice->backend));
		struct bytes image;

		if (!path_is_file(path))
			continue;
		if (!file_read(pool, path, SIZE_MAX, &image, err))
			return false;

		const struct guard_interface *guard = interface_find_guard(pool, image);
		const char *release = guard ? interface_of_guard(pool, guard).release : NULL;

		if (release && oneapi->version && !text_equal(release, oneapi->version))
			return fail(err, "name that release's compiler with --oneapi-root",
				    "%s is for oneAPI %s, but the compiler in %s is %s", path,
				    release, oneapi->prefix, oneapi->version);
		if (strpbrk(directory, ":;"))
			return fail(err, "install the adapter in a directory with a plain name",
				    "LD_LIBRARY_PATH cannot hold '%s'", directory);
		flags->adapter_directory = directory;
	}
	return true;
}

static bool has_adapter(struct pool *pool, const char *directory, const struct backend *backend)
{
	return directory && path_is_file(path_join(pool, directory, backend_soname(pool, backend)));
}

/* The installer's prefix that this program is part of, or NULL. */
static const char *own_prefix(struct pool *pool)
{
	const char *prefix = oneapi_program_prefix(pool);

	return prefix && path_is_file(path_join(pool, prefix, "provenance.json")) ? prefix : NULL;
}

static bool find_adapter(struct pool *pool, const struct flags_request *request,
			 const struct oneapi *oneapi, struct flags *flags, struct error *err)
{
	const char *prefix = request->adapter ?: own_prefix(pool);

	if (prefix && !take_adapter(pool, prefix, oneapi, flags, err))
		return false;
	if (request->adapter && !flags->adapter_directory)
		return fail(err,
			    "name the directory that was given to the installer's --prefix; for an "
			    "adapter inside oneAPI, leave --adapter out",
			    "%s is no prefix with an adapter for these GPUs", prefix);
	FOR_EACH(choice, flags->choices)
		if (driver_of(choice->backend) &&
		    !has_adapter(pool, flags->adapter_directory, choice->backend) &&
		    !has_adapter(pool, oneapi->library_directory, choice->backend))
			log_warning("programs will find no %s until their adapter is installed in "
				    "%s; if it has a prefix of its own, name that with --adapter",
				    choice->backend->devices, oneapi->library_directory);
	return true;
}

/* Those that came with the adapter go first, since every node that has the module has them. */
static const char *find_oneapi_ur(struct pool *pool, const struct oneapi *oneapi,
				  const struct flags *flags)
{
	const char *prefix =
		path_parent(pool, flags->adapter_directory ?: oneapi->library_directory);
	const char *found = path_find(pool, prefix, "bin/oneapi-ur", NULL);

	if (found)
		return found;
	found = text_equal(program_name, "oneapi-ur") ? "/proc/self/exe"
						      : path_program(pool, "oneapi-ur");
	if (found)
		return path_real(pool, found);
	log_warning("the module will not give oneapi-ur, since none was found; install the "
		    "adapter first, then run this again");
	return NULL;
}

/* An admin may mean it, with a tree that is for one group alone; so this is no error. */
static void warn_if_closed(struct pool *pool, const char *path)
{
	const char *closed = NULL;
	struct stat info;

	for (const char *at = path_real(pool, path); at && at[1]; at = path_parent(pool, at))
		if (stat(at, &info) == 0 && !(info.st_mode & S_IXOTH))
			closed = at;
	if (closed)
		log_warning("the module needs %s, but %s is closed to other users", path, closed);
}

static void warn_of_closed_paths(struct pool *pool, const struct flags *flags)
{
	warn_if_closed(pool, flags->launcher.program);
	warn_if_closed(pool, flags->launcher.compiler);
	if (flags->adapter_directory)
		warn_if_closed(pool, flags->adapter_directory);
	FOR_EACH(choice, flags->choices)
		if (choice->plan.toolkit.root)
			warn_if_closed(pool, choice->plan.toolkit.root);
}

static bool store_all(struct pool *pool, const struct flags_format *format,
		      const struct oneapi *oneapi, const char *parent, struct flags *flags,
		      struct error *err)
{
	FOR_EACH(choice, flags->choices) {
		if (format->asset && !choice->plan.wrapper_reason)
			choice->plan.wrapper_reason = choice->plan.launcher_reason;
		if (!choice_wrap(pool, choice, parent, err))
			return false;
	}
	if (!format->asset)
		return true;

	const char *oneapi_ur = format->is_module ? find_oneapi_ur(pool, oneapi, flags) : NULL;

	return launcher_make(pool, oneapi, flags->choices, oneapi_ur, parent, &flags->launcher,
			     err);
}

static bool needs_directory(const struct flags_request *request, struct choices choices)
{
	FOR_EACH(choice, choices)
		if (choice->plan.wrapper_reason)
			return true;
	return request->format->asset != NULL;
}

static bool make_directories(struct pool *pool, const struct flags_request *request,
			     const struct oneapi *oneapi, struct flags *flags, struct error *err)
{
	const char *setting = request->prefix ? "--prefix" : "XDG_DATA_HOME";
	const char *remedy =
		text_format(pool, "set %s to a directory of yours with a plain name", setting);
	const char *top = request->prefix ? request->prefix : path_user_data(pool);

	if (!top)
		return fail(err, remedy,
			    "there is no home directory for the files that the flags name");

	const char *parent = path_absolute(pool, top);

	if (!store_is_plain_word(parent))
		return fail(err, remedy, "a shell would split or expand the path '%s'", parent);
	if (request->format->is_module && strchr(parent, ':'))
		return fail(err, remedy, "PATH cannot hold '%s', which has a colon", parent);
	/* Whatever the admin's own umask, the users must be able to enter. */
	if (request->prefix)
		umask(umask(0) & 0022);
	if (store_all(pool, request->format, oneapi, parent, flags, err))
		return true;
	return fail(err,
		    text_format(pool, "set %s to a directory where you can write and run programs",
				setting),
		    "%s", text_copy(pool, err->cause));
}

/* Where only the tuning needs a directory, the flags work without it. */
static void tune_if_possible(struct pool *pool, const struct flags_request *request,
			     struct flags *flags)
{
	bool has_tuning = false;
	struct error why;

	FOR_EACH(choice, flags->choices)
		has_tuning |= compiler_of(choice->backend)->tuning_options != NULL;
	if (has_tuning && !make_directories(pool, request, NULL, flags, &why))
		log_warning("some kernels will be slower, since %s; %s", why.cause, why.remedy);
}

bool flags_make(struct pool *pool, const struct flags_request *request, struct flags *flags,
		struct error *err)
{
	const struct oneapi *oneapi = NULL;

	*flags = (struct flags){ 0 };
	if (request->prefix && !*request->prefix)
		return fail_usage(err, "name a directory", "--prefix is empty");
	if (request->format->is_module && !request->prefix)
		return fail_usage(err,
				  "add --prefix DIR, with a directory that every node has and "
				  "every user can read, such as /apps/sycl-gpu",
				  "a module needs a shared directory for its scripts");
	if (request->adapter && (!*request->adapter || !request->format->is_module))
		return fail_usage(err, "give it a directory, with --format lua or tcl",
				  "--adapter names the prefix whose adapter a module loads");
	if (request->arch_lists.count
		    ? !choices_parse(pool, request->arch_lists, &flags->choices, err)
		    : !choices_detect(pool, &flags->choices, err))
		return false;
	if (!find_compiler(pool, request, flags->choices, &oneapi, err))
		return false;
	FOR_EACH(choice, flags->choices)
		if (!choose(pool, request, choice, err))
			return false;
	warn_of_unused_toolkits(request, flags->choices);
	if (oneapi && request->format->is_module &&
	    !find_adapter(pool, request, oneapi, flags, err))
		return false;
	if (!needs_directory(request, flags->choices))
		tune_if_possible(pool, request, flags);
	else if (!make_directories(pool, request, oneapi, flags, err))
		return false;
	if (request->format->is_module)
		warn_of_closed_paths(pool, flags);
	return true;
}
