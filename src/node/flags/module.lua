-- For Lmod. Written by urpack flags.

whatis(@SUMMARY@)
help(@SUMMARY@ .. "\nicpx, $CXX and mpicxx then compile for these GPUs wherever a project asks for -fsycl.")

-- Loading another module of this kind unloads this one.
family("oneapi_ur")

-- The priority keeps it ahead of oneAPI's own icpx, even if that is loaded later. CMake looks for a
-- compiler's name in CMAKE_PREFIX_PATH first.
prepend_path({ "PATH", @LAUNCHER_DIRECTORY@, priority = 100 })
prepend_path({ "CMAKE_PREFIX_PATH", @LAUNCHER_DIRECTORY@, priority = 100 })
for _, name in ipairs({ "CXX", "OMPI_CXX", "MPICH_CXX", "I_MPI_CXX" }) do
	pushenv(name, @LAUNCHER@)
end

-- For a compiler that is started by its own path: -fsycl then stands for the flags in this file.
local config = @CONFIG@
local earlier = os.getenv("CCC_OVERRIDE_OPTIONS")
pushenv("CCC_OVERRIDE_OPTIONS", "#s/^-fsycl$/--config=" .. config .. "/" .. (earlier and " " .. earlier or ""))
append_path("CCACHE_EXTRAFILES", config)

-- With this, -lsycl is all that g++ and gfortran need to link SYCL objects.
prepend_path("LIBRARY_PATH", @LINK_DIRECTORY@)

-- find_package(IntelSYCL) runs a program. At the end, these displace no library that is in use.
append_path("LD_LIBRARY_PATH", @LIBRARY_PATH@)

local adapter = @ADAPTER_DIRECTORY@
if adapter ~= "" then
	prepend_path("LD_LIBRARY_PATH", adapter)
end

-- So that a project finds the same toolkit, and can link to the driver on a node that has none.
for name in string.gmatch(@TOOLKIT_VARIABLES@, "%S+") do
	pushenv(name, @TOOLKIT@)
end
local stubs = @STUB_DIRECTORY@
if stubs ~= "" then
	append_path("LIBRARY_PATH", stubs)
	append_path("CMAKE_LIBRARY_PATH", stubs)
end
