#pragma once

#include "urpack/cli/commands.h"
