/* The shell installer: a script, a marker line, and the tree of tar.h as a base64 tar.gz. */
#pragma once

#include "urpack/pack/formats/format.h"

format_writer sh_write;
