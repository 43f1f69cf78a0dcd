/*
 * Written by urpack flags. A compiler that is started by its own path reads this ahead of each SYCL
 * source. It tells of the losses that only the launcher could prevent. -Werror ignores these.
 */
#ifndef __SYCL_DEVICE_ONLY__

#ifdef PIC /* libtool defines it */
#pragma message("oneapi-ur: libtool takes -fsycl off the link, which then makes no GPU code; configure with CXX=icpx, with no path, or put -Wc,-fsycl in LDFLAGS")
#endif

#if !(@HAS_SITE_TARGETS@)
#pragma message("oneapi-ur: this command's own targets replace the site's, so it may get no code for those GPUs; remove its -fsycl-targets, or write @TARGET_FLAGS@")
#endif

#if defined(__SYCL_TARGET_NVIDIA_GPU_SM_60__) + defined(__SYCL_TARGET_NVIDIA_GPU_SM_61__) + \
    defined(__SYCL_TARGET_NVIDIA_GPU_SM_70__) + defined(__SYCL_TARGET_NVIDIA_GPU_SM_75__) + \
    defined(__SYCL_TARGET_NVIDIA_GPU_SM_80__) + defined(__SYCL_TARGET_NVIDIA_GPU_SM_86__) + \
    defined(__SYCL_TARGET_NVIDIA_GPU_SM_89__) + defined(__SYCL_TARGET_NVIDIA_GPU_SM_90__) > 1
#pragma message("oneapi-ur: SYCL loads only the first NVIDIA target; name only the oldest GPU, whose code runs on the newer ones too")
#endif

#endif
