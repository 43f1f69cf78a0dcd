#pragma once

#include "urpack/pack/formats/tar.h"
