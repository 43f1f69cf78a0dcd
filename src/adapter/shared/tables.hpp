// Ends the unit of the function mends: hands the guard the mended tables in place of the source's.
// The unit has defined URPACK_TABLES and URPACK_MENDS, which apply a macro to each name.
#pragma once

#include "adapter/shared/mend.hpp"

#define DECLARE_UNMENDED(table)                                                                    \
	extern "C" ur_result_t urpack_unmended_##table(ur_api_version_t,                           \
						       decltype(ur_dditable_t::table) *);
URPACK_TABLES(DECLARE_UNMENDED)

namespace urpack
{

#define FILL_UNMENDED(table) urpack_unmended_##table(UR_API_VERSION_CURRENT, &unmended.table);
#define INSTALL(mend) mend::install();

// The guard holds its lock while it asks for a table.
inline void install_mends()
{
	static bool installed;

	if (installed)
		return;
	installed = true;
	URPACK_TABLES(FILL_UNMENDED)
	mended = unmended;
	URPACK_MENDS(INSTALL)
}

} // namespace urpack

// The source still judges the version.
#define DEFINE_MENDED(table)                                                                       \
	extern "C" ur_result_t urpack_source_##table(ur_api_version_t version,                     \
						     decltype(ur_dditable_t::table) *slots)        \
	{                                                                                          \
		ur_result_t result = urpack_unmended_##table(version, slots);                      \
                                                                                                   \
		urpack::install_mends();                                                           \
		if (result == UR_RESULT_SUCCESS)                                                   \
			*slots = urpack::mended.table;                                             \
		return result;                                                                     \
	}
URPACK_TABLES(DEFINE_MENDED)
