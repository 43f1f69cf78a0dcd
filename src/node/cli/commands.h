/* The commands of oneapi-ur, which urpack has too. One file of this directory defines each. */
#pragma once

#include "lib/cli/command_line.h"

extern const struct command doctor_command;
extern const struct command flags_command;
