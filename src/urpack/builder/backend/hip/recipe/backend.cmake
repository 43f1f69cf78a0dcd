urpack_preset(UR_HIP_ROCM_DIR "${URPACK_SDK}")
