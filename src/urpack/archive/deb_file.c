#include "urpack/archive/deb_file.h"

#include "lib/base/text.h"

bool deb_file_write(struct pool *pool, struct members control, struct members data,
		    enum compression compression, time_t time, struct bytes *deb, struct error *err)
{
	const char *suffix = compression == COMPRESSION_XZ ? "xz" : "gz";
	struct bytes control_tar, data_tar;
	struct members archive = { 0 };

	if (!bundle_tarball(pool, compression, "./", control, time, &control_tar, err) ||
	    !bundle_tarball(pool, compression, "./", data, time, &data_tar, err))
		return false;
	members_add_file(pool, &archive, "debian-binary", 0644, text_bytes("2.0\n"));
	members_add_file(pool, &archive, text_format(pool, "control.tar.%s", suffix), 0644,
			 control_tar);
	members_add_file(pool, &archive, text_format(pool, "data.tar.%s", suffix), 0644, data_tar);
	return bundle_write(pool, BUNDLE_AR, "", archive, time, deb, err);
}
