#pragma once

#include "urpack/audit/audit.h"
