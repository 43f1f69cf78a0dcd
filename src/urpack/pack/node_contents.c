#include "urpack/pack/node_contents.h"

#include "lib/base/asset.h"
#include "lib/base/text.h"
#include "lib/host/elf.h"
#include "lib/model/provenance.h"

#define HOME "lib/" NODE_PROGRAM

/* The Makefile embeds the program, then its library. */
extern const struct asset node_binaries[];

const struct node_program *node_program_carried(struct pool *pool)
{
	const struct node_program program = { node_binaries[0].content, node_binaries[1].content };

	return pool_copy(pool, &program, sizeof(program));
}

bool node_program_suits(const struct package *adapter)
{
	const struct node_program *program = adapter->options.node_program;
	AUTO_POOL struct pool pool = { 0 };
	struct elf_facts facts;
	struct error unreadable;

	return program && elf_inspect(&pool, NODE_PROGRAM, program->program, &facts, &unreadable) &&
	       facts.arch == adapter->id.arch;
}

/* `top` is "" or "usr/". Each file comes after what it needs. */
static void add_files(struct pool *pool, const struct node_program *program, const char *top,
		      mode_t library_mode, struct members *members)
{
	members_add_file(pool, members, text_format(pool, "%s" HOME "/" NODE_LIBRARY, top),
			 library_mode, program->library);
	members_add_file(pool, members, text_format(pool, "%sbin/" NODE_PROGRAM, top), 0755,
			 program->program);
	members_add_file(
		pool, members,
		text_format(pool, "%sshare/bash-completion/completions/" NODE_PROGRAM, top), 0644,
		text_bytes(asset_text("specs/urpack.bash")));
}

const char *node_licence_text(struct pool *pool)
{
	return text_format(pool, "%s\n%s", asset_text("LICENSE"), asset_text(NODE_LIBRARY_LICENCE));
}

void node_program_add_to_tree(struct pool *pool, const struct node_program *program,
			      struct members *members)
{
	add_files(pool, program, "", 0644, members);
	members_add_file(pool, members, HOME "/LICENSE", 0644, text_bytes(node_licence_text(pool)));
	members_add_file(pool, members, "share/man/man1/" NODE_PROGRAM ".1", 0644,
			 text_bytes(asset_text("docs/oneapi-ur.1")));
}

bool node_program_dependencies(struct pool *pool, const struct node_program *program,
			       struct dependencies *libraries, struct error *err)
{
	struct elf_facts both, library;

	if (!elf_inspect(pool, NODE_PROGRAM, program->program, &both, err) ||
	    !elf_inspect(pool, NODE_LIBRARY, program->library, &library, err))
		return false;
	names_extend(pool, &both.needed, library.needed);
	FOR_EACH(need, library.version_needs)
		LIST_ADD(pool, both.version_needs, *need);
	*libraries = (struct dependencies){ .needed = both.needed,
					    .version_needs = both.version_needs,
					    .floors.glibc = elf_floor(&both, "GLIBC") };
	return true;
}

bool contents_of_node_program(struct pool *pool, const struct package *package,
			      enum library_mode mode, struct contents *contents,
			      struct dependencies *libraries, struct error *err)
{
	struct members *members = &contents->members;
	struct bytes page;

	*contents = (struct contents){ .name = package->id.name,
				       .summary = package->summary,
				       .description = package->description };
	if (!bundle_compress(pool, COMPRESSION_GZIP_BEST,
			     text_bytes(asset_text("docs/oneapi-ur.1")), &page, err))
		return false;
	add_files(pool, package->options.node_program, "usr/", mode, members);
	members_add_directory(pool, members, "usr/" HOME);
	/* The bash-completion package owns these directories, but it need not be installed. */
	members_add_directory(pool, members, "usr/share/bash-completion");
	members_add_directory(pool, members, "usr/share/bash-completion/completions");
	members_add_file(pool, members, "usr/share/man/man1/" NODE_PROGRAM ".1.gz", 0644, page);
	members_add_file(pool, members, "usr/" HOME "/" RECORD_FILE, 0644,
			 text_bytes(record_write(pool, package->changelog.items)));
	return node_program_dependencies(pool, package->options.node_program, libraries, err);
}
