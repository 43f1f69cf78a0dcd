#include "urpack/archive/rpm_parts.h"

#include "lib/base/text.h"
#include "urpack/io/digest.h"

/* Not headerGetString(), which reads through a tag of the wrong type in some versions. */
static struct names strings(struct pool *pool, Header header, rpmTagVal tag)
{
	struct names found = { 0 };
	struct rpmtd_s data;

	if (!headerGet(header, tag, &data, HEADERGET_MINMEM | HEADERGET_RAW))
		return found;
	if (rpmtdClass(&data) == RPM_STRING_CLASS)
		for (const char *text; (text = rpmtdNextString(&data));)
			names_add(pool, &found, text);
	rpmtdFreeData(&data);
	return found;
}

static const char *string(struct pool *pool, Header header, rpmTagVal tag)
{
	struct names found = strings(pool, header, tag);

	return found.count ? found.items[0] : NULL;
}

static bool check_digest(struct pool *pool, const char *part, struct bytes content,
			 const char *expected, struct error *err)
{
	if (!expected)
		return fail(err, "build it with rpm 4.14 or later", "its %s has no SHA-256 digest",
			    part);
	if (!text_equal(digest_of(pool, content), expected))
		return fail(err, "make it or copy it again",
			    "it is damaged or cut short: its %s does not match its digest", part);
	return true;
}

static void describe(struct pool *pool, Header header, struct rpm_parts *rpm)
{
	const char *version = string(pool, header, RPMTAG_VERSION);
	const char *release = string(pool, header, RPMTAG_RELEASE);
	unsigned long long epoch = headerGetNumber(header, RPMTAG_EPOCH);
	bool is_source = !headerIsEntry(header, RPMTAG_SOURCERPM);

	rpm->name = string(pool, header, RPMTAG_NAME);
	rpm->arch = is_source ? "src" : string(pool, header, RPMTAG_ARCH);
	if (version && release)
		rpm->version = epoch ? text_format(pool, "%llu:%s-%s", epoch, version, release)
				     : text_format(pool, "%s-%s", version, release);
	/* With 64-bit sizes the payload is in a format of rpm's own, not cpio. */
	rpm->may_have_provenance =
		!is_source && !headerIsEntry(header, RPMTAG_LONGFILESIZES) &&
		names_has(strings(pool, header, RPMTAG_BASENAMES), "provenance.json");
}

bool rpm_parts_open(struct pool *pool, struct bytes content, struct rpm_parts *rpm,
		    struct error *err)
{
	*rpm = (struct rpm_parts){ 0 };
	if (!rpm_frame_split(content, &rpm->frame, err))
		return false;

	Header signatures = rpm_header_import(pool, rpm->frame.signatures);
	Header header = rpm_header_import(pool, rpm->frame.header);

	if (!signatures || !header)
		return fail(err, "make it or copy it again", "a header is damaged");
	describe(pool, header, rpm);
	return check_digest(pool, "header", rpm->frame.header,
			    string(pool, signatures, RPMSIGTAG_SHA256), err) &&
	       check_digest(pool, "payload", rpm->frame.payload,
			    string(pool, header, RPM_TAG_PAYLOAD_DIGEST), err);
}

bool rpm_parts_with_signature(struct pool *pool, const struct rpm_parts *rpm, struct bytes packet,
			      bool is_rsa, struct bytes *content, struct error *err)
{
	static const rpmTagVal replaced[] = { RPMSIGTAG_RSA, RPMSIGTAG_DSA,  RPMSIGTAG_PGP,
					      RPMSIGTAG_GPG, RPMSIGTAG_PGP5, RPM_TAG_OPENPGP };
	/* The copy has no sealed region, so that tags can come and go. */
	Header signatures =
		rpm_header_keep(pool, headerCopy(rpm_header_import(pool, rpm->frame.signatures)));
	struct rpmtd_s tag = {
		.tag = is_rsa ? RPMSIGTAG_RSA : RPMSIGTAG_DSA, /* DSA stands for all others */
		.type = RPM_BIN_TYPE,
		.count = (rpm_count_t)packet.size,
		.data = (void *)packet.data,
	};
	struct rpm_frame frame = rpm->frame;

	for (size_t i = 0; i < COUNT(replaced); i++)
		headerDel(signatures, replaced[i]);
	if (!headerPut(signatures, &tag, HEADERPUT_DEFAULT) ||
	    !rpm_header_export(pool, signatures, RPMTAG_HEADERSIGNATURES, &frame.signatures))
		return fail(err, "make it again", "librpm cannot add a signature to it");
	*content = rpm_frame_join(pool, &frame);
	return true;
}
