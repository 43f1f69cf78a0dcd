urpack_preset(UR_STATIC_ADAPTER_OPENCL OFF)
urpack_preset(UR_OPENCL_INCLUDE_DIR "${URPACK_SDK}/include")
urpack_preset(UR_OPENCL_ICD_LOADER_LIBRARY "${URPACK_SDK}/lib/libOpenCL.so")
