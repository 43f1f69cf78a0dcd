#%Module1.0
# For Environment Modules. Written by urpack flags.

proc ModulesHelp {} {
	puts stderr @SUMMARY@
	puts stderr {icpx, $CXX and mpicxx then compile for these GPUs wherever a project asks for -fsycl.}
	puts stderr {Load it after oneAPI's own modules, whose icpx would otherwise come first.}
}

module-whatis @SUMMARY@

# Only one module of this kind can be loaded. Before Modules 5.1, a variable tells which one is.
if {[info commands family] ne ""} {
	family oneapi_ur
} else {
	if {[info exists env(ONEAPI_UR_MODULE)] && [module-info mode load]} {
		conflict $env(ONEAPI_UR_MODULE)
	}
	setenv ONEAPI_UR_MODULE [module-info name]
}

# From Modules 5.1, a variable's earlier value can come back on unloading. Lmod has this command too,
# but in Tcl it leaves the new value behind.
set assign setenv
if {[info commands pushenv] ne "" && [info exists ModuleTool] && $ModuleTool eq "Modules"} {
	set assign pushenv
}

# CMake looks for a compiler's name in CMAKE_PREFIX_PATH first.
prepend-path PATH @LAUNCHER_DIRECTORY@
prepend-path CMAKE_PREFIX_PATH @LAUNCHER_DIRECTORY@
foreach name {CXX OMPI_CXX MPICH_CXX I_MPI_CXX} {
	$assign $name @LAUNCHER@
}

# For a compiler that is started by its own path: -fsycl then stands for the flags in this file.
set config @CONFIG@
set edit "#s/^-fsycl\$/--config=$config/"
set earlier ""
if {[info exists env(CCC_OVERRIDE_OPTIONS)]} {
	# Unloading must arrive at the value that loading did.
	set earlier [string trim [string map [list $edit ""] $env(CCC_OVERRIDE_OPTIONS)]]
}
$assign CCC_OVERRIDE_OPTIONS [string trim "$edit $earlier"]
append-path CCACHE_EXTRAFILES $config

# With this, -lsycl is all that g++ and gfortran need to link SYCL objects.
prepend-path LIBRARY_PATH @LINK_DIRECTORY@

# find_package(IntelSYCL) runs a program. At the end, these displace no library that is in use.
append-path LD_LIBRARY_PATH @LIBRARY_PATH@

set adapter @ADAPTER_DIRECTORY@
if {$adapter ne ""} {
	prepend-path LD_LIBRARY_PATH $adapter
}

# So that a project finds the same toolkit, and can link to the driver on a node that has none.
foreach name @TOOLKIT_VARIABLES@ {
	$assign $name @TOOLKIT@
}
set stubs @STUB_DIRECTORY@
if {$stubs ne ""} {
	append-path LIBRARY_PATH $stubs
	append-path CMAKE_LIBRARY_PATH $stubs
}
