#%Module1.0
# For Environment Modules. Link to this file, or "module use" the directory above: a copy cannot
# find the adapter. Made by urpack.

proc ModulesHelp {} {
	puts stderr @SUMMARY@
	puts stderr "Load it after oneAPI, or alone. It refuses another release of oneAPI."
}

module-whatis @SUMMARY@
conflict @STEM@

# Remembered, because oneAPI may have left the environment by the time we are unloaded.
set variable @VARIABLE@
set paths ""

if {[module-info mode load]} {
	# Tcl resolves links in all but the last part of a name.
	set prefix [file normalize $ModulesCurrentModulefile/last]
	foreach level {last release name modulefiles} {
		set prefix [file dirname $prefix]
	}
	if {[catch {exec [file join $prefix @HELPER@]} paths]} {
		puts stderr $paths
		break
	}
} elseif {[info exists env($variable)]} {
	set paths $env($variable)
}

if {$paths ne ""} {
	lassign [split $paths ";"] libraries programs
	prepend-path LD_LIBRARY_PATH $libraries
	# Last, so that a site's own launcher of icpx comes first.
	if {$programs ne ""} {
		append-path PATH $programs
	}
	setenv $variable $paths
	set bin [file join [file dirname [lindex [split $libraries :] 0]] bin]
	if {[file executable [file join $bin oneapi-ur]]} {
		prepend-path PATH $bin
	}
}
