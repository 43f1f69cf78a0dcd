/* Binary debs, laid out as dpkg-deb lays them out. */
#pragma once

#include "urpack/pack/formats/format.h"

format_writer deb_write, deb_write_debug, deb_write_node;
