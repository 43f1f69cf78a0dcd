#%Module1.0
# For Environment Modules. Written by urpack flags.

proc ModulesHelp {} {
	puts stderr @SUMMARY@
	puts stderr {icpx and $CXX then compile for these GPUs wherever a project asks for -fsycl.}
	puts stderr {Load it after oneAPI's own modules, whose icpx would otherwise come first.}
}

module-whatis @SUMMARY@

prepend-path PATH @LAUNCHER_DIRECTORY@

# From Modules 5.1, the earlier value can come back on unloading.
if {[info commands pushenv] ne ""} {
	pushenv CXX @LAUNCHER@
} else {
	setenv CXX @LAUNCHER@
}

# find_package(IntelSYCL) runs a program. At the end, these displace no library that is in use.
append-path LD_LIBRARY_PATH @LIBRARY_PATH@
