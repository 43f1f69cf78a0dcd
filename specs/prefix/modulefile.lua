-- For Lmod. Link to this file, or "module use" the directory above: a copy cannot find the adapter.
-- Made by urpack.

whatis(@SUMMARY@)
help(@SUMMARY@ .. "\nLoad it after oneAPI, or alone. It refuses another release of oneAPI.")

local function quoted(word)
	return "'" .. word:gsub("'", "'\\''") .. "'"
end

-- Remembered, because oneAPI may have left the environment by the time we are unloaded.
local variable = @VARIABLE@
local paths = os.getenv(variable)

if mode() == "load" then
	-- capture() runs its command with Lmod's own LD_LIBRARY_PATH.
	paths = capture(
		"file=$(readlink -f " .. quoted(myFileName()) .. "); LD_LIBRARY_PATH="
			.. quoted(os.getenv("LD_LIBRARY_PATH") or "")
			.. ' "${file%/*/*/*}"/' .. quoted(@HELPER@) .. " 2>&1 || echo failed"
	)
	if paths:match("failed\n$") then
		LmodError((paths:gsub("failed\n$", "")))
	end
	paths = paths:gsub("\n$", "")
end

if paths then
	local libraries, programs = paths:match("^([^;]*);?(.*)$")
	prepend_path("LD_LIBRARY_PATH", libraries)
	-- Last, so that a site's own launcher of icpx comes first.
	if programs ~= "" then
		append_path("PATH", programs)
	end
	setenv(variable, paths)
	local bin = libraries:match("^([^:]*)/lib") .. "/bin"
	if isFile(bin .. "/oneapi-ur") then
		prepend_path("PATH", bin)
	end
end
