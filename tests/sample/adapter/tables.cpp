#include "common.hpp"

static ur_result_t unsupported()
{
	return UR_RESULT_ERROR_UNSUPPORTED_FEATURE;
}

#define DEFINED(member, function) table->member = function;
#define MISSING(member) table->member = reinterpret_cast<decltype(table->member)>(unsupported);
#define TABLE(name, slots)                                                                         \
	ur_result_t urGet##name##ProcAddrTable(ur_api_version_t, name##_table *table)              \
	{                                                                                          \
		slots return UR_RESULT_SUCCESS;                                                    \
	}
#include "tables.def"
#undef TABLE

const ur_dditable_t *ddi_getter::value()
{
	static ur_dditable_t tables;

#define TABLE(name, slots) urGet##name##ProcAddrTable(UR_API_VERSION_CURRENT, &tables.name);
#include "tables.def"
	return &tables;
}
