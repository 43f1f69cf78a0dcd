#include "lib/base/digest.h"
#include "lib/cli/dispatch.h"
#include "node/cli/commands.h"
#include "urpack/cli/commands.h"

static const struct command *const commands[] = {
	&list_command,	  &update_command, &fetch_command, &build_command,
	&install_command, &cache_command,  &pack_command,  &audit_command,
	&repo_command,	  &doctor_command, &flags_command,
};

int main(int count, char **words)
{
	const struct command_table table = {
		"Builds and packages the adapter that lets Intel oneAPI run SYCL on NVIDIA GPUs.",
		commands, COUNT(commands), digest_setup
	};

	(void)count;
	return dispatch_main(&table, words);
}
