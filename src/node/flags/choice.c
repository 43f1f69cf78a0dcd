#include "node/flags/choice.h"

#include <stdlib.h>

#include "lib/base/log.h"
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "node/flags/store.h"
#include "node/flags/tuning.h"
#include "node/vendor/driver.h"

static const char *example(struct pool *pool)
{
	struct names examples = { 0 };

	FOR_EACH(backend, backends)
		if (compiler_of(*backend))
			names_add(pool, &examples, compiler_of(*backend)->arch_example);
	return names_join(pool, examples, ",");
}

static const char *spelling_advice(struct pool *pool)
{
	struct buffer advice = { .pool = pool };

	buffer_format(&advice, "write it as %s", example(pool));
	FOR_EACH(backend, backends)
		if (compiler_of(*backend) && compiler_of(*backend)->arch_advice)
			buffer_format(&advice, "; %s", compiler_of(*backend)->arch_advice);
	return buffer_text(&advice);
}

/* The architectures that a backend makes of `words`. It adds the words that it knew to `taken`. */
static struct names archs_among(struct pool *pool, const struct backend *backend,
				struct names words, struct names *taken)
{
	struct names archs = { 0 };

	if (!compiler_of(backend))
		return archs;
	FOR_EACH(word, words) {
		const char *arch = compiler_of(backend)->parse_arch(pool, text_lower(pool, *word));

		if (arch) {
			names_add_once(pool, &archs, arch);
			names_add(pool, taken, *word);
		}
	}
	return archs;
}

bool choices_parse(struct pool *pool, struct names lists, struct choices *choices,
		   struct error *err)
{
	struct names words = names_split(pool, names_join(pool, lists, ","), ",; \t\n");
	struct names taken = { 0 };

	if (!words.count)
		return fail_usage(err, spelling_advice(pool), "--arch names no GPU");
	FOR_EACH(backend, backends) {
		struct names archs = archs_among(pool, *backend, words, &taken);

		if (archs.count)
			LIST_ADD(pool, *choices, { .backend = *backend, .archs = archs });
	}
	FOR_EACH(word, words)
		if (!names_has(taken, *word))
			return fail_usage(err, spelling_advice(pool), "--arch cannot be '%s'",
					  *word);
	return true;
}

static void warn_of_override(struct pool *pool, const struct choice *choice)
{
	const char *variable = driver_of(choice->backend)->arch_variable;
	const char *value = variable ? getenv(variable) : NULL;

	if (value && *value)
		log_warning("%s comes from %s=%s, and may not be what the GPU is; unset that "
			    "variable, or name the GPU with --arch",
			    names_join(pool, choice->archs, ", "), variable, value);
}

bool choices_detect(struct pool *pool, struct choices *choices, struct error *err)
{
	const struct probe_options options = { .time_limit = PROBE_SECONDS_DEFAULT };
	struct names vendors = { 0 };

	FOR_EACH(backend, backends) {
		if (!driver_of(*backend))
			continue;

		struct driver_answer answer = driver_ask(pool, *backend, NULL, options);
		struct names shown = { 0 }, taken = { 0 };

		FOR_EACH(gpu, answer.gpus)
			names_add(pool, &shown, gpu->arch);

		struct choice choice = {
			.backend = *backend,
			.archs = archs_among(pool, *backend, shown, &taken),
			.api_version = answer.api_version,
		};

		if (choice.archs.count) {
			warn_of_override(pool, &choice);
			LIST_ADD(pool, *choices, choice);
			return true;
		}
		names_add(pool, &vendors, driver_of(*backend)->gpu_vendor);
	}
	return fail(err,
		    text_format(pool, "name the GPUs, as in --arch %s; '%s doctor' says why",
				compiler_of(default_backend)->arch_example, program_name),
		    "this machine shows no %s GPU", names_join(pool, vendors, " or "));
}

struct names choices_archs(struct pool *pool, struct choices choices)
{
	struct names archs = { 0 };

	FOR_EACH(choice, choices)
		names_extend(pool, &archs, choice->archs);
	return archs;
}

bool choice_needs_triple(const struct choice *choice, const char *target)
{
	const struct backend_compiler *compiler = compiler_of(choice->backend);

	return compiler->has_short_name && !compiler->has_short_name(target);
}

struct names choices_target_flags(struct pool *pool, struct choices choices)
{
	struct names targets = { 0 }, arch_flags = { 0 }, flags = { 0 };

	FOR_EACH(choice, choices) {
		const struct backend_compiler *compiler = compiler_of(choice->backend);

		FOR_EACH(target, choice->plan.targets) {
			if (!choice_needs_triple(choice, *target)) {
				names_add(pool, &targets,
					  text_format(pool, "%s%s", compiler->target_prefix,
						      *target));
				continue;
			}
			names_add_once(pool, &targets, compiler->triple);
			names_add_all(
				pool, &arch_flags,
				text_format(pool, "-Xsycl-target-backend=%s", compiler->triple),
				text_format(pool, "--offload-arch=%s", *target), NULL);
		}
	}
	names_add(pool, &flags,
		  text_format(pool, "-fsycl-targets=%s", names_join(pool, targets, ",")));
	names_extend(pool, &flags, arch_flags);
	return flags;
}

const char *choice_flag_for(struct pool *pool, const struct backend *backend, const char *arch)
{
	const char *target = compiler_of(backend)->target_for(arch);
	struct choice choice = { .backend = backend };

	if (!target)
		return NULL;
	names_add(pool, &choice.plan.targets, target);
	return names_join(pool, choices_target_flags(pool, (struct choices){ &choice, 1 }), " ");
}

struct toolkits choice_toolkits(struct pool *pool, const char *system_root,
				const struct backend *backend)
{
	if (!compiler_of(backend)->find_toolkits)
		return (struct toolkits){ 0 };
	return compiler_of(backend)->find_toolkits(pool, system_root);
}

bool choice_first_toolkit(const struct backend *backend, struct toolkits toolkits,
			  const struct toolkit **toolkit, struct error *err)
{
	const struct backend_compiler *compiler = compiler_of(backend);

	*toolkit = NULL;
	if (!compiler->find_toolkits)
		return true;
	if (!toolkits.count)
		return fail(err, compiler->toolkit_remedy, "no %s was found",
			    compiler->toolkit_name);
	FOR_EACH(candidate, toolkits)
		if (!candidate->lacks) {
			*toolkit = candidate;
			return true;
		}
	return fail(err, compiler->toolkit_remedy, "%s in %s has no %s", toolkits.items[0].title,
		    toolkits.items[0].root, toolkits.items[0].lacks);
}

bool choice_make(struct pool *pool, struct choice *choice, struct toolkits toolkits,
		 struct error *err)
{
	const struct backend_compiler *compiler = compiler_of(choice->backend);
	struct target_plan *plan = &choice->plan;
	const struct toolkit *first;
	struct error later;

	if (compiler->check_archs && !compiler->check_archs(pool, choice->archs, err))
		return false;
	if (!choice_first_toolkit(choice->backend, toolkits, &first, err))
		return false;
	if (!first) {
		*plan = (struct target_plan){ 0 };
		FOR_EACH(arch, choice->archs)
			names_add_once(pool, &plan->targets, compiler->target_for(*arch));
		return true;
	}
	FOR_EACH(toolkit, toolkits) {
		/* When none serves, the user hears why the most wanted one does not. */
		struct error *why = toolkit == first ? err : &later;

		*plan = (struct target_plan){ .toolkit = *toolkit };
		if (toolkit->lacks ||
		    !compiler->plan(pool, choice->archs, choice->api_version, plan, why))
			continue;
		if (!plan->wrapper_reason && !store_is_plain_word(plan->path))
			plan->wrapper_reason = "a shell would split the toolkit's path";
		return true;
	}
	return false;
}

bool choice_wrap(struct pool *pool, struct choice *choice, const char *parent, struct error *err)
{
	struct target_plan *plan = &choice->plan;

	if (plan->wrapper_reason && !store_put(pool, &plan->wrapper, parent, &plan->path, err))
		return false;
	return tuning_store(pool, choice->backend, parent, &choice->tuning_flag, err);
}

const char *choice_path_flag(struct pool *pool, const struct choice *choice)
{
	const char *flag = compiler_of(choice->backend)->path_flag;

	return flag ? text_format(pool, "%s%s", flag, choice->plan.path) : NULL;
}

struct names choices_flags(struct pool *pool, struct choices choices)
{
	struct names flags = { 0 };

	names_add(pool, &flags, "-fsycl");
	names_extend(pool, &flags, choices_target_flags(pool, choices));
	FOR_EACH(choice, choices) {
		const char *flag = choice_path_flag(pool, choice);

		if (flag)
			names_add(pool, &flags, flag);
		if (choice->tuning_flag)
			names_add(pool, &flags, choice->tuning_flag);
	}
	return flags;
}
