#include "lib/base/text.h"
#include "lib/cli/dispatch.h"
#include "node/cli/commands.h"
#include "node/vendor/driver.h"
#include "urpack/cli/commands.h"
#include "urpack/io/digest.h"

static const struct command *const commands[] = {
	&list_command,	    &update_command, &fetch_command, &build_command, &install_command,
	&uninstall_command, &cache_command,  &pack_command,  &audit_command, &repo_command,
	&mirror_command,    &doctor_command, &flags_command,
};

int main(int count, char **words)
{
	const struct command_table table = {
		"Builds and packages the adapter that lets Intel oneAPI run SYCL on NVIDIA GPUs.",
		commands, COUNT(commands), digest_setup
	};

	if (count > 1 && text_equal(words[1], PROBE_WORD))
		probe_main(words + 2);
	return dispatch_main(&table, words);
}
