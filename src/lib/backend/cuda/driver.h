/* The parts of cuda_driver, which driver.c puts together. */
#pragma once

#include "lib/backend/driver.h"

#define CUDA_LIBRARY "libcuda.so.1"
#define CUDA_PLAIN_NAME "libcuda.so"
#define CUDA_INSPECT "nvidia-smi; dmesg | grep -i -e nvrm -e xid"

/* driver_probe.c */
void cuda_probe_driver(const struct probe_child *child);

/* check_start.c */
void cuda_explain_error(const struct driver_exam *exam);
void cuda_check_compute_mode(const struct driver_exam *exam);

/* check_files.c */
void cuda_check_stubs(const struct driver_exam *exam);
void cuda_check_plain_name(const struct driver_exam *exam);
