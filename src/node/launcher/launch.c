#include "node/launcher/launch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "lib/base/path.h"
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "node/launcher/finish.h"
#include "node/launcher/link.h"

/* How the module's edit starts, which serves a compiler that is started by its own path. */
#define MODULE_EDIT "s/^-fsycl$/--config="
#define EDITS_VARIABLE "CCC_OVERRIDE_OPTIONS"

/* Users and ccache may reach the launcher through a link of any name. */
static const char *own_file(struct pool *pool)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it */
	return path_real(pool, (const char *)getauxval(AT_EXECFN)) ?: "";
}

bool launch_is_wanted(void)
{
	AUTO_POOL struct pool pool = { 0 };
	const char *name = path_name(own_file(&pool));

	for (const char *const *driver = settings_drivers; *driver; driver++)
		if (text_equal(name, *driver))
			return true;
	return false;
}

/* The launcher adds the site's flags itself, so that edit would add them twice. */
static void remove_module_edit(struct pool *pool)
{
	const char *edits = getenv(EDITS_VARIABLE);
	const char *ours = edits ? strstr(edits, MODULE_EDIT) : NULL;

	if (ours)
		setenv(EDITS_VARIABLE,
		       text_format(pool, "%.*s%s", (int)(ours - edits), edits,
				   ours + strcspn(ours, " ")),
		       true);
}

static bool launch(struct pool *pool, char **words, int *status, struct error *err)
{
	struct settings settings;

	if (!settings_read(pool, own_file(pool), &settings, err))
		return false;

	struct invocation invocation =
		invocation_read(pool, words + 1, text_equal(path_name(settings.compiler), "dpcpp"));

	if (invocation.sycl != SYCL_UNSAID)
		remove_module_edit(pool);
	if (invocation.sycl != SYCL_OFF && invocation.stage == STAGE_LINK) {
		struct link_survey survey = link_survey(pool, &invocation);

		if (link_needs_sycl(&invocation, &survey)) {
			remove_module_edit(pool);
			return link_run(pool, &settings, &invocation, &survey, status, err);
		}
	}

	struct names command = { 0 };

	names_add(pool, &command, settings.compiler);
	/* -fsycl-device-only writes the code of one target, and cannot take the site's several. */
	if (invocation.sycl != SYCL_ON || (invocation.device_only && !invocation.targets)) {
		names_extend(pool, &command, invocation.given);
		return step_become(command, err);
	}

	struct site_flags flags = site_flags_for(pool, &settings, &invocation);

	if (invocation.stage == STAGE_OBJECT && !invocation.dry_run)
		return finish_compile(pool, &settings, &invocation, &flags, status, err);
	names_extend(pool, &command, flags.added);
	names_extend(pool, &command, flags.words);
	return step_become(command, err);
}

int launch_main(char **words)
{
	AUTO_POOL struct pool pool = { 0 };
	struct error err = { 0 };
	int status = EXIT_FAILURE;

	if (launch(&pool, words, &status, &err))
		return status;
	fprintf(stderr, "%s: %s\n", program_name, err.cause);
	if (err.remedy[0])
		fprintf(stderr, "  fix: %s\n", err.remedy);
	return EXIT_FAILURE;
}
