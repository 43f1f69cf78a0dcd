#include "node/launcher/finish.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/host/elf.h"
#include "node/launcher/unit.h"

/* The work on one object. */
struct job {
	struct pool *pool;
	const struct settings *settings;
	const struct invocation *invocation;
	const struct site_flags *flags;
	const char *directory; /* temporary */
	const char *path;
	struct bytes file;
	struct object object;
	struct unit unit;
	bool has_code;
	bool needs_link;
};

static const char *scratch_file(const struct job *job, const char *name)
{
	return path_join(job->pool, job->directory, name);
}

/* A tool that fails is no error here. One that was killed is. */
static bool run_tool(const struct job *job, struct names command, bool *succeeded,
		     const char **said, struct error *err)
{
	const char *log =
		scratch_file(job, text_format(job->pool, "%s.log", path_name(command.items[0])));
	struct bytes output;
	int status;

	if (!step_run(command, log, &status, err) ||
	    !file_read(job->pool, log, SIZE_MAX, &output, err))
		return false;
	*said = output.data;
	*succeeded = status == 0;
	return status < STEP_SIGNALLED ||
	       fail(err, NULL, "%s died of signal %d, so %s was not made",
		    path_name(command.items[0]), status - STEP_SIGNALLED, job->path);
}

/* Such as __spirv_BuiltInWorkgroupId, mangled or not. */
static bool is_reserved(const char *name)
{
	if (text_starts(name, "_Z"))
		name += strlen("_Z") + strspn(name + strlen("_Z"), "0123456789");
	return text_starts(name, "__") || text_starts(name, "llvm.");
}

/* The compiler's device libraries have its own functions, and some of the C library's. */
static bool is_built_in(const char *name)
{
	if (is_reserved(name))
		return true;

	void *c_library = dlopen(LIBM_SO, RTLD_LAZY);

	return c_library && dlsym(c_library, name);
}

/* A kernel is named as its type's typeinfo is. */
static void note_symbol(struct job *job, const char *name, char kind)
{
	if (strchr("Uwv", kind)) {
		job->needs_link |= !is_built_in(name);
		return;
	}
	job->has_code = true;
	job->unit.exports |=
		kind >= 'A' && kind <= 'Z' && !text_starts(name, "_ZTS") && !is_reserved(name);
}

static bool read_symbols(struct job *job, struct error *err)
{
	struct pool *pool = job->pool;
	struct names command = { 0 };
	const char *listing;
	bool listed;

	names_add_all(pool, &command, path_join(pool, job->settings->tools, "llvm-nm"),
		      "--portability", "--quiet", NULL);
	FOR_EACH(bitcode, job->unit.bitcodes) {
		const char *path = scratch_file(job, text_format(pool, "%zu.bc", command.count));

		if (!file_write(path, 0600, bitcode->data, err))
			return false;
		names_add(pool, &command, path);
		/* Code that is compiled ahead of time for Intel's devices needs the link's options.
		 */
		job->needs_link |= !bitcode_arch(pool, bitcode);
	}
	/* A compiler may come without this tool. The device link then has to tell what is missing.
	 */
	if (!path_is_file(command.items[0])) {
		job->has_code = job->unit.exports = true;
		return true;
	}
	if (!run_tool(job, command, &listed, &listing, err))
		return false;
	job->needs_link |= !listed;

	struct names lines = names_split(pool, listing, "\n");

	FOR_EACH(line, lines) {
		const char *space = strchr(*line, ' ');

		/* The other lines name a file. */
		if (space && !text_ends(*line, ":"))
			note_symbol(job, pool_copy(pool, *line, (size_t)(space - *line)), space[1]);
	}
	return true;
}

/* What a pointer in the object points at, up to the end of that section. */
static struct bytes pointed_at(const struct object *object, const Elf64_Rela *pointer)
{
	struct object_symbol symbol;

	if (!object_symbol(object, ELF64_R_SYM(pointer->r_info), &symbol) ||
	    symbol.section >= object->sections.count)
		return (struct bytes){ "", 0 };

	struct bytes data = object->sections.items[symbol.section].data;
	size_t offset = MIN(symbol.entry.st_value + (size_t)pointer->r_addend, data.size);

	return (struct bytes){ (const char *)data.data + offset, data.size - offset };
}

/*
 * A device_global with device_image_scope lives in an image, so the files that share one must be
 * linked into one image. libsycl learns of it from a property: pointers to a name and to a value.
 * The name of one that is private to its file has a prefix, which ends in four underscores.
 */
static bool is_shared_variable(struct bytes name, struct bytes value)
{
	struct {
		uint64_t bits;
		uint32_t size, has_image_scope;
	} variable;

	return TAKE(value, 0, &variable) && variable.bits == 64 && variable.has_image_scope == 1 &&
	       !memmem(name.data, strnlen(name.data, name.size), "____", 4);
}

static bool has_shared_variable(const struct object *images)
{
	Elf64_Rela name, value;

	FOR_EACH(section, images->sections) {
		if (section->header.sh_type != SHT_RELA)
			continue;
		for (size_t i = 0;
		     TAKE_NTH(section->data, i, &name) && TAKE_NTH(section->data, i + 1, &value);
		     i++)
			if (value.r_offset == name.r_offset + sizeof(Elf64_Addr) &&
			    is_shared_variable(pointed_at(images, &name),
					       pointed_at(images, &value)))
				return true;
	}
	return false;
}

/*
 * If this fails, so would the link of a program that uses the object. Plain icpx would only fail
 * there, and the link may bring what is missing; so the object is left for it.
 */
static bool link_images(struct job *job, struct object *images, struct error *err)
{
	struct pool *pool = job->pool;
	const char *input = scratch_file(job, "bundle.o"), *output = scratch_file(job, "images.o");
	struct names command = { 0 };
	struct bytes file;
	const char *said;
	bool linked;

	names_add(pool, &command, job->settings->compiler);
	names_extend(pool, &command, job->flags->added);
	names_extend(pool, &command, job->flags->options);
	/* The compile has said all that there is to say of these options. */
	names_add_all(pool, &command, "-w", "-Rno-debug-disables-optimization", NULL);
	names_add_all(pool, &command, "-fsycl-link", "-fPIC", "-fno-lto", input, "-o", output,
		      NULL);
	/* The object is marked as having these instructions, which icpx leaves out of its part. */
	if (invocation_has(job->invocation, "-fcf-protection"))
		names_add_all(pool, &command, "-mllvm", "-x86-indirect-branch-tracking", NULL);
	if (!file_write(input, 0600, unit_as_bundle(pool, &job->unit), err) ||
	    !run_tool(job, command, &linked, &said, err))
		return false;
	job->needs_link = strstr(said, "Undefined function") || strstr(said, "Unresolved extern");
	if (!linked && !job->needs_link)
		step_warn("the GPU code of %s is left for icpx to link, since this failed on it "
			  "alone: %.*s",
			  job->path, (int)strcspn(said, "\n"), said);
	job->needs_link |= !linked;
	if (job->needs_link)
		return true;
	fputs(said, stderr);
	if (!file_read(pool, output, SIZE_MAX, &file, err))
		return false;
	if (!object_read(pool, file, images))
		return fail(err, NULL, "icpx -fsycl-link made no object of %s", job->path);
	job->needs_link = job->unit.exports && has_shared_variable(images);
	return true;
}

static bool finish(struct job *job, struct error *err)
{
	struct object images;

	/* The new driver's code stays where it is, so the unit is only a guard. */
	if (!job->unit.bitcodes.count) {
		job->unit.id = bytes_checksum(job->pool, job->file);
		unit_store(&job->object, &job->unit, NULL);
		return true;
	}
	job->unit.options = job->invocation->device_link_options;
	if (!step_directory(job->pool, &job->directory, err) || !read_symbols(job, err))
		return false;

	bool has_images = job->has_code && !job->needs_link;

	if (has_images && !link_images(job, &images, err))
		return false;
	job->unit.finished = !job->needs_link;
	unit_store(&job->object, &job->unit, has_images && job->unit.finished ? &images : NULL);
	return true;
}

/* The compiler's object goes at once, so that no build tool takes it for the finished one. */
static bool finish_object(struct job job, const char *path, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	struct stat info;

	job.pool = &pool;
	job.path = path;
	if (stat(path, &info) < 0 || !S_ISREG(info.st_mode))
		return true;
	if (!file_read(&pool, path, SIZE_MAX, &job.file, err))
		return false;
	if (!object_read(&pool, job.file, &job.object) || !job.object.symbol_table)
		return true;

	struct units units = units_in(&pool, &job.object);
	const char *real = path_real(&pool, path) ?: path;
	const char *draft = text_format(&pool, "%s.part", real);

	if (units.count == 1 && !units.items[0].id)
		job.unit = units.items[0];
	else if (units.count || !job.invocation->new_driver)
		return true;
	unlink(real);
	if (finish(&job, err) &&
	    file_write(draft, info.st_mode & ACCESSPERMS, object_write(&job.object), err) &&
	    (rename(draft, real) == 0 || fail_errno(err, "cannot write %s: %m", path)))
		return true;
	unlink(draft);
	return false;
}

static struct names outputs_of(struct pool *pool, const struct invocation *invocation)
{
	struct names outputs = { 0 };

	if (invocation->output) {
		names_add(pool, &outputs, invocation->output);
		return outputs;
	}
	FOR_EACH(source, invocation->sources) {
		const char *name = path_name(*source), *dot = strrchr(name, '.');

		names_add(pool, &outputs,
			  text_format(pool, "%.*s.o", (int)(dot ? dot - name : (long)strlen(name)),
				      name));
	}
	return outputs;
}

/*
 * For link-time optimisation icpx would write bitcode, which cannot hold the GPU's code. But
 * control-flow integrity works only with it; such an object is left for icpx to link.
 */
static bool must_undo_lto(const struct invocation *invocation)
{
	FOR_EACH(word, invocation->words)
		if (text_starts(*word, "-fsanitize=") && text_matches(*word, "[=,]cfi"))
			return false;
	return invocation_has(invocation, "-flto") || invocation_has(invocation, "-ipo") ||
	       invocation_has(invocation, "-fast");
}

/* For "-o -". The compiler's output goes to a file, where it is finished. */
static bool compile_and_print(struct job job, struct names command, int *status, struct error *err)
{
	AUTO_POOL struct pool pool = { 0 };
	AUTO_FD int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	const char *directory;
	struct bytes object;

	if (!step_directory(&pool, &directory, err))
		return false;

	const char *path = path_join(&pool, directory, "output.o");

	if (!freopen(path, "w", stdout))
		return fail_errno(err, "cannot write %s: %m", path);
	if (!step_run(command, NULL, status, err))
		return false;
	if (*status != 0)
		return true;
	return finish_object(job, path, err) && file_read(&pool, path, SIZE_MAX, &object, err) &&
	       (file_write_all(output, object) ||
		fail_errno(err, "cannot write the object to standard output: %m"));
}

bool finish_compile(struct pool *pool, const struct settings *settings,
		    const struct invocation *invocation, const struct site_flags *flags,
		    int *status, struct error *err)
{
	const struct job job = { .settings = settings, .invocation = invocation, .flags = flags };
	struct names command = { 0 }, outputs = outputs_of(pool, invocation);
	bool all_finished = true;

	names_add(pool, &command, settings->compiler);
	names_extend(pool, &command, flags->added);
	names_extend(pool, &command, flags->words);
	if (must_undo_lto(invocation))
		names_add_all(pool, &command, "-fno-lto", "-fno-whole-program-vtables",
			      "-Qunused-arguments", NULL);
	if (text_equal(invocation->output, "-"))
		return compile_and_print(job, command, status, err);
	if (!step_run(command, NULL, status, err))
		return false;
	/* Where one of several sources fails, the others still have their objects. */
	if (*status == 0 || outputs.count > 1)
		FOR_EACH(output, outputs)
			all_finished &= finish_object(job, *output, err);
	return all_finished;
}
