/* Two programs are made of these sources: urpack, and oneapi-ur for nodes. */
#pragma once

/* The one that is running, for messages and for advice that names a command that both have. */
extern const char *const program_name;
