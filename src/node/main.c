/*
 * oneapi-ur. link.flags, beside this file, has it find its own copy of Jansson before any on
 * LD_LIBRARY_PATH: beside itself, or in /usr/lib where no /proc says where it is, as in a chroot.
 */
#include "lib/base/program.h"
#include "lib/base/text.h"
#include "lib/cli/dispatch.h"
#include "lib/model/node_program.h"
#include "node/cli/commands.h"
#include "node/launcher/launch.h"
#include "node/vendor/driver.h"

const char *const program_name = NODE_PROGRAM;

int main(int count, char **words)
{
	static const struct command *const commands[] = { &doctor_command, &flags_command };
	const struct command_table table = {
		"Diagnoses SYCL on this machine's GPUs, and helps to compile for them.", commands,
		COUNT(commands), NULL
	};

	if (launch_is_wanted())
		return launch_main(words);
	if (count > 1 && text_equal(words[1], PROBE_WORD))
		probe_main(words + 2);
	return dispatch_main(&table, words);
}
