/* A source rpm that rpmbuild --rebuild turns into the same package, with no network. */
#pragma once

#include "urpack/pack/formats/format.h"

format_writer srpm_write;
