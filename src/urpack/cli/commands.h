/* One file of this directory defines each. */
#pragma once

#include "lib/cli/command_line.h"

extern const struct command list_command;
extern const struct command fetch_command;
extern const struct command build_command;
extern const struct command audit_command;
extern const struct command pack_command;
extern const struct command repo_command;
extern const struct command install_command;
extern const struct command update_command;
extern const struct command cache_command;
