#include "node/launcher/site_flags.h"

#include <string.h>

#include "lib/base/text.h"
#include "node/launcher/step.h"

#define TARGETS_OPTION "-fsycl-targets="

/* icpx 2025.3's <cmath> uses this macro for NVIDIA and AMD, but only -fsycl-rdc defines it. */
#define DEFINE_EXTERNAL "-DSYCL_EXTERNAL=__attribute__((sycl_device))"

/* icpx hands these to NVIDIA's and AMD's compilers too, which fail. */
static const char for_host_alone[] =
	"-traceback -gdwarf64 -fcf-protection* -fsanitize=* -fmemory-profile* "
	"-finstrument-functions* -fprotect-parens -faddrsig -fstack-size-section "
	"-fsymbol-partition=*";

static void add_triple_arch(struct pool *pool, struct site_flags *flags, const char *triple,
			    const char *arch)
{
	names_add_all(pool, &flags->added, text_format(pool, "-Xsycl-target-backend=%s", triple),
		      text_format(pool, "--offload-arch=%s", arch), NULL);
}

/* A bare triple gets the site's architectures, unless the project gave it some. */
static struct names archs_of_triple(struct pool *pool, const struct site_backend *site,
				    const struct invocation *invocation, const char *triple,
				    struct site_flags *flags)
{
	struct names archs = { 0 };

	FOR_EACH(word, invocation->archs) {
		const char *arch = compiler_of(site->backend)->parse_arch(pool, *word);

		if (arch)
			names_add(pool, &archs, arch);
	}
	if (archs.count)
		return archs;
	FOR_EACH(arch, site->targets)
		add_triple_arch(pool, flags, triple, *arch);
	return site->targets;
}

/*
 * The architectures of one backend among the project's own targets. A name that icpx lacks, such
 * as nvidia_gpu_sm_100, is replaced in `targets` by the triple.
 */
static struct names own_archs(struct pool *pool, const struct site_backend *site,
			      const struct invocation *invocation, struct names targets,
			      struct site_flags *flags)
{
	const struct backend_compiler *compiler = compiler_of(site->backend);
	struct names archs = { 0 };

	FOR_EACH(target, targets) {
		if (strncmp(*target, compiler->triple, strcspn(compiler->triple, "-")) == 0) {
			names_extend(pool, &archs,
				     archs_of_triple(pool, site, invocation, *target, flags));
		} else if (text_starts(*target, compiler->target_prefix)) {
			const char *arch = compiler->parse_arch(pool, *target);

			if (!arch) /* icpx will refuse it */
				continue;
			names_add(pool, &archs, arch);
			if (compiler->has_short_name(arch))
				continue;
			*target = compiler->triple;
			add_triple_arch(pool, flags, compiler->triple, arch);
		}
	}
	return archs;
}

/* Gives `words` itself where none has to change. `targets` is NULL where the project's can stay. */
static struct names respelled(struct pool *pool, struct names words, const char *targets)
{
	struct names changed = { 0 };

	FOR_EACH(word, words) {
		bool is_operand = word > words.items && text_starts(word[-1], "-X");

		if (!is_operand && text_is_among(*word, for_host_alone))
			names_add(pool, &changed, "-Xarch_host");
		if (targets && text_starts(*word, TARGETS_OPTION))
			names_add(pool, &changed, text_format(pool, TARGETS_OPTION "%s", targets));
		else
			names_add(pool, &changed, *word);
	}
	return targets || changed.count > words.count ? changed : words;
}

static void respell(struct pool *pool, const struct invocation *invocation, struct names given,
		    struct names targets, struct site_flags *flags)
{
	struct names distinct = { 0 };

	FOR_EACH(target, targets)
		names_add_once(pool, &distinct, *target);

	const char *list =
		names_without(pool, given, targets).count ? names_join(pool, distinct, ",") : NULL;
	struct names words = respelled(pool, invocation->words, list);

	flags->is_respelled = words.items != invocation->words.items;
	if (flags->is_respelled)
		flags->words = words;
	flags->options = respelled(pool, invocation->options, list);
}

static void check_archs(struct pool *pool, const struct site_backend *site, struct names archs,
			struct names *left_out)
{
	const struct backend_compiler *compiler = compiler_of(site->backend);

	FOR_EACH(arch, archs)
		if (!compiler->runs_on(archs, *arch))
			step_warn(
				"SYCL loads only the first NVIDIA target, %s, so this will not run "
				"on %s; name only the oldest GPU, whose code runs on the newer "
				"ones too",
				archs.items[0], *arch);
	FOR_EACH(gpu, site->gpus)
		if (!compiler->runs_on(archs, *gpu))
			names_add(pool, left_out, *gpu);
}

/* An option for a device's compiler, which must win over those of the user. */
static void add_last(struct pool *pool, const struct invocation *invocation,
		     struct site_flags *flags, const char *device, const char *option)
{
	if (invocation->sources.count && !names_has(invocation->words, "--"))
		names_add_all(pool, &flags->words, "--start-no-unused-arguments", device, option,
			      "--end-no-unused-arguments", NULL);
}

/* What the tuning's own files cannot do, since they do not see the user's options. */
static void adjust_tuning(struct pool *pool, const struct invocation *invocation,
			  struct site_flags *flags)
{
	bool sets_model = invocation_has(invocation, "-ffast-math") ||
			  invocation_has(invocation, "-fp-model") ||
			  invocation_has(invocation, "-ffp-model") ||
			  invocation_has(invocation, "-Ofast");

	/* These options ask for a precision even with -ffast-math, but set no macro to say so. */
	if (invocation_has(invocation, "-fimf-"))
		names_add(pool, &flags->added, "-DONEAPI_UR_EXACT_MATH");
	/* A fast model undoes the tuning's option for division. */
	if (sets_model && !invocation_has(invocation, "-fno-offload-fp32-prec-div"))
		add_last(pool, invocation, flags, "-Xarch_nvptx64", "-foffload-fp32-prec-div");
}

struct site_flags site_flags_for(struct pool *pool, const struct settings *settings,
				 const struct invocation *invocation)
{
	struct site_flags flags = { .words = invocation->given, .options = invocation->options };
	struct names given = names_split(pool, invocation->targets ?: "", ",");
	struct names targets = { 0 }, left_out = { 0 };
	bool is_tuned = false;

	names_extend(pool, &targets, given);
	if (!invocation->targets)
		names_extend(pool, &flags.added, settings->target_flags);
	if (names_has(given, "spir64") || names_has(given, "spir64-unknown-unknown"))
		names_add(pool, &flags.archs, "spir64");
	FOR_EACH(site, settings->backends) {
		struct names archs = site->targets;

		if (invocation->targets && !site->path_flag)
			continue;
		if (invocation->targets) {
			archs = own_archs(pool, site, invocation, targets, &flags);
			if (invocation->stage != STAGE_NO_OBJECT)
				check_archs(pool, site, archs, &left_out);
		}
		names_extend(pool, &flags.archs, archs);
		if (!archs.count || !site->path_flag)
			continue;
		names_add(pool, &flags.added, site->path_flag);
		if (site->tuning_flag)
			names_add(pool, &flags.added, site->tuning_flag);
		is_tuned |= site->tuning_flag != NULL;
		FOR_EACH(arch, archs)
			LIST_ADD(pool, flags.gpus, { site->backend, *arch });
	}
	if (left_out.count)
		step_warn(TARGETS_OPTION "%s leaves out %s, so this gets no code for those GPUs; "
					 "remove it, or write %s",
			  invocation->targets, names_join(pool, left_out, " "),
			  names_join(pool, settings->target_flags, " "));
	if (!flags.gpus.count)
		return flags;
	if (invocation->no_rdc)
		names_add(pool, &flags.added, DEFINE_EXTERNAL);
	/* For Intel's devices icpx never reports a loop's pragma that it could not follow. */
	names_add_all(pool, &flags.added, "-Xarch_device", "-Wno-error=pass-failed", NULL);
	respell(pool, invocation, given, targets, &flags);
	/* A GPU's compiler can keep to parentheses only by regrouping nothing at all. */
	if (names_has(invocation->words, "-fprotect-parens"))
		add_last(pool, invocation, &flags, "-Xarch_device", "-fno-associative-math");
	if (is_tuned)
		adjust_tuning(pool, invocation, &flags);
	return flags;
}
