#pragma once

/*
 * UMF opens the driver as plain libcuda.so. A container often has no such link, and a toolkit's
 * stubs directory has another library of that name. This makes the name lead to the driver that is
 * loaded, for the rest of the process. It needs /proc; without that, nothing changes.
 */
void cuda_answer_to_plain_name(void);
