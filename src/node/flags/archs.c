#include "node/flags/archs.h"

#include "lib/backend/driver.h"
#include "lib/base/program.h"
#include "lib/base/text.h"

static const char *example(struct pool *pool)
{
	struct names examples = { 0 };

	FOR_EACH(backend, backends)
		if ((*backend)->compiler)
			names_add(pool, &examples, (*backend)->compiler->arch_example);
	return names_join(pool, examples, ",");
}

static const char *spelling_advice(struct pool *pool)
{
	struct buffer advice = { .pool = pool };

	buffer_format(&advice, "write it as %s", example(pool));
	FOR_EACH(backend, backends)
		if ((*backend)->compiler && (*backend)->compiler->arch_advice)
			buffer_format(&advice, "; %s", (*backend)->compiler->arch_advice);
	return buffer_text(&advice);
}

/* The architectures that a backend makes of `words`. It adds the words that it knew to `taken`. */
static struct names take(struct pool *pool, const struct backend *backend, struct names words,
			 struct names *taken)
{
	struct names archs = { 0 };

	if (!backend->compiler)
		return archs;
	FOR_EACH(word, words) {
		const char *arch = backend->compiler->parse_arch(pool, text_lower(pool, *word));

		if (arch) {
			names_add_once(pool, &archs, arch);
			names_add(pool, taken, *word);
		}
	}
	return archs;
}

bool archs_parse(struct pool *pool, struct names lists, struct choices *choices, struct error *err)
{
	struct names words = names_split(pool, names_join(pool, lists, ","), ",; \t\n");
	struct names taken = { 0 };

	if (!words.count)
		return fail_usage(err, spelling_advice(pool), "--arch names no GPU");
	FOR_EACH(backend, backends) {
		struct names archs = take(pool, *backend, words, &taken);

		if (archs.count)
			LIST_ADD(pool, *choices, { .backend = *backend, .archs = archs });
	}
	FOR_EACH(word, words)
		if (!names_has(taken, *word))
			return fail_usage(err, spelling_advice(pool), "--arch cannot be '%s'",
					  *word);
	return true;
}

bool archs_detect(struct pool *pool, struct choices *choices, struct error *err)
{
	const struct probe_options options = { .time_limit = PROBE_SECONDS_DEFAULT };
	struct names vendors = { 0 };

	FOR_EACH(backend, backends) {
		if (!(*backend)->driver)
			continue;

		struct driver_answer answer = driver_ask(pool, *backend, NULL, options);
		struct names shown = { 0 }, taken = { 0 };

		FOR_EACH(gpu, answer.gpus)
			names_add(pool, &shown, gpu->arch);

		struct choice choice = {
			.backend = *backend,
			.archs = take(pool, *backend, shown, &taken),
			.api_version = answer.api_version,
		};

		if (choice.archs.count) {
			LIST_ADD(pool, *choices, choice);
			return true;
		}
		names_add(pool, &vendors, (*backend)->driver->gpu_vendor);
	}
	return fail(err,
		    text_format(pool, "name the GPUs, as in --arch %s; '%s doctor' says why",
				default_backend->compiler->arch_example, program_name),
		    "this machine shows no %s GPU", names_join(pool, vendors, " or "));
}

struct names archs_of(struct pool *pool, struct choices choices)
{
	struct names archs = { 0 };

	FOR_EACH(choice, choices)
		names_extend(pool, &archs, choice->archs);
	return archs;
}
