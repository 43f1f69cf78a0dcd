// The message that goes with UR_RESULT_ERROR_ADAPTER_SPECIFIC.
#include "common.hpp"

static thread_local const char *last_message = "";
static thread_local int32_t last_code;

void setErrorMessage(const char *message, int32_t code)
{
	last_message = message;
	last_code = code;
}

ur_result_t urAdapterGetLastError(ur_adapter_handle_t, const char **message, int32_t *code)
{
	*message = last_message;
	*code = last_code;
	return UR_RESULT_SUCCESS;
}
