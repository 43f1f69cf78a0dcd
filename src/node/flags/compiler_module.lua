-- For Lmod. Written by urpack flags.

whatis(@SUMMARY@)
help(@SUMMARY@ .. "\nicpx and $CXX then compile for these GPUs wherever a project asks for -fsycl.")

-- The priority keeps it ahead of oneAPI's own icpx, even if that is loaded later.
prepend_path({ "PATH", @LAUNCHER_DIRECTORY@, priority = 100 })
pushenv("CXX", @LAUNCHER@)

-- find_package(IntelSYCL) runs a program. At the end, these displace no library that is in use.
append_path("LD_LIBRARY_PATH", @LIBRARY_PATH@)
