#include "node/launcher/invocation.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/path.h"
#include "lib/base/text.h"

/* The word after these may look like an input or an option. is_operand() finds other operands. */
static const char with_operand[] =
	"-o --output -x -D -U -I -L -l -B -T -u -e -z -MF -MT -MQ -MJ -include -include-pch "
	"--include -imacros --imacros -ivfsoverlay* -vfsoverlay --vfsoverlay -pch-use -rpath "
	"--config -mllvm --serialize-diagnostics -dependency-file -dependency-dot -Xlinker "
	"-Xclang -Xclangas -Xassembler -Xpreprocessor -Xs -Xsycl-target* -Xopenmp-target* -Xcuda-* "
	"-Xarch_* -Xoffload-linker* -Xdevice-post-link* -Xspirv-*";

/* These say what this command writes, or instrument the host's code. */
static const char not_for_device_link[] =
	"-c -v -o* --output* -x -xc -xc++* -M* -Wp,* -Wl,* -Xlinker -l* -save-temps* --save-temps* "
	"--serialize-diagnostics -ftime-trace* -gsplit-dwarf* --coverage -coverage -ftest-coverage "
	"-fprofile-* -fcoverage-* -fcs-profile-* -fopenmp* -fiopenmp -qopenmp* -Xopenmp-target* "
	"-flto* -ipo* -fwhole-program-vtables -qmkl* -qopt-report* -fsave-optimization-record* "
	"-fsycl-host-compiler*";

/* These change the GPU's code when a link has them. */
static const char for_device_link[] =
	"-Xs* -Xcuda-* -Xdevice-post-link* -fsycl-device-code-split* --offload-compress* "
	"-fsycl-device-lib* -fno-sycl-device-lib* -fsycl-dead-args-optimization "
	"-fno-sycl-dead-args-optimization -fsycl-embed-ir -fsycl-add-default-spec-consts-image "
	"-fsycl-allow-device-* -fsycl-instrument-device-code -fsycl-fp64-conv-emu "
	"-fno-sycl-remove-unused-external-funcs -ftarget-* --cuda-noopt-device-debug";

static const char source_extensions[] = ".c .i .C .cc .CC .cp .cpp .CPP .cxx .CXX .c++ .C++ .ii "
					".cu .hip .ccm .cppm .cxxm .c++m .iim";

struct word_reader {
	struct pool *pool;
	struct invocation *invocation;
	bool has_language; /* -x is in force */
	bool only_static;
	const char *linker_option; /* the linker's last word, which may take this one */
};

/* Splits as GCC, clang and ld do. `text` is overwritten with the words. */
static struct names split_response(struct pool *pool, char *text)
{
	struct names words = { 0 };

	while (*(text += strspn(text, " \t\r\n\v\f"))) {
		char *end = text, quote = 0;

		names_add(pool, &words, text);
		for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
			if (*text == '\\' && text[1])
				*end++ = *++text;
			else if (*text == quote)
				quote = 0;
			else if (!quote && (*text == '"' || *text == '\''))
				quote = *text;
			else
				*end++ = *text;
		}
		text += *text != '\0';
		*end = '\0';
	}
	return words;
}

/* A response file that is being read, and those that led to it. */
struct open_file {
	const char *word;
	const struct open_file *outer;
};

/* A pipe is left for the compiler to read, and a file that names itself for it to refuse. */
static void add_expanded(struct pool *pool, struct names *words, const char *word,
			 const struct open_file *outer)
{
	bool is_response = word[0] == '@' && path_is_file(word + 1);
	struct bytes content;
	struct error unreadable;

	for (const struct open_file *file = outer; is_response && file; file = file->outer)
		is_response = !text_equal(file->word, word);
	if (!is_response || !file_read(pool, word + 1, (size_t)1 << 30, &content, &unreadable)) {
		names_add(pool, words, word);
		return;
	}

	struct names inner = split_response(pool, (char *)content.data);

	FOR_EACH(each, inner)
		add_expanded(pool, words, *each, &(struct open_file){ word, outer });
}

static void add_input(struct word_reader *reader, const char *name, bool is_library,
		      bool for_linker)
{
	LIST_ADD(reader->pool, reader->invocation->inputs,
		 { name, is_library, reader->only_static, for_linker });
}

static void read_linker_word(struct word_reader *reader, const char *word)
{
	struct invocation *invocation = reader->invocation;
	const char *option = reader->linker_option ?: "";

	reader->linker_option = word;
	if (text_is_among(option, "-L -l"))
		word = text_format(reader->pool, "%s%s", option, word);
	if (word[0] != '-') {
		if (!text_is_among(option, "-o -Map -R --just-symbols --exclude-libs"))
			add_input(reader, word, false, true);
	} else if (text_is_among(word, "-r -i -Ur --relocatable")) {
		invocation->partial = true;
	} else if (text_is_among(word, "-Bstatic -static -dn -Bdynamic -dy")) {
		reader->only_static = text_is_among(word, "-Bstatic -static -dn");
	} else if (text_starts(word, "-L") && word[2]) {
		names_add(reader->pool, &invocation->linker_directories, word + 2);
	} else if (text_starts(word, "-l") && word[2]) {
		add_input(reader, word + 2, true, true);
	}
}

static void read_linker_words(struct word_reader *reader, struct names parts)
{
	struct names words = { 0 };

	FOR_EACH(part, parts)
		add_expanded(reader->pool, &words, *part, NULL);
	FOR_EACH(word, words)
		read_linker_word(reader, *word);
}

static bool is_named_as_source(const char *word)
{
	return text_is_among(strrchr(word, '.') ?: "", source_extensions);
}

static void read_file_name(struct word_reader *reader, const char *word)
{
	if (reader->has_language || is_named_as_source(word))
		names_add(reader->pool, &reader->invocation->sources, word);
	else
		add_input(reader, word, false, false);
}

static void read_archs(struct word_reader *reader, const char *text)
{
	const char *option = strstr(text, "--offload-arch=") ?: strstr(text, "--cuda-gpu-arch=");

	if (option)
		names_extend(reader->pool, &reader->invocation->archs,
			     names_split(reader->pool, strchr(option, '=') + 1, ", ="));
}

static void read_switch(struct invocation *invocation, const char *word)
{
	if (text_is_among(word, "-fsycl -fno-sycl"))
		invocation->sycl = text_equal(word, "-fsycl") ? SYCL_ON : SYCL_OFF;
	if (text_is_among(word, "-fsycl-rdc -fgpu-rdc -fno-sycl-rdc -fno-gpu-rdc"))
		invocation->no_rdc = text_starts(word, "-fno-");
	if (text_is_among(word, "-c --compile") && invocation->stage == STAGE_LINK)
		invocation->stage = STAGE_OBJECT;
	if (text_is_among(word, "-S -E -EP -M -MM -fsyntax-only --precompile -fsycl-device-only"))
		invocation->stage = STAGE_NO_OBJECT;
	if (text_is_among(word, "--offload-new-driver --no-offload-new-driver"))
		invocation->new_driver = !text_starts(word, "--no-");
	invocation->dry_run |= text_equal(word, "-###");
	invocation->device_only |= text_equal(word, "-fsycl-device-only");
	invocation->device_link_only |= text_is_among(word, "-fsycl-link -fsycl-link=*");
	invocation->partial |= text_equal(word, "-r");
	invocation->fully_static |= text_is_among(word, "-static -static-pie");
	invocation->no_default_libraries |= text_is_among(word, "-nostdlib -nodefaultlibs");
}

/* `operand` is the next word if the option takes that, and else NULL. */
static void read_option(struct word_reader *reader, const char *word, const char *operand)
{
	struct invocation *invocation = reader->invocation;
	struct pool *pool = reader->pool;
	const char *value = operand && text_is_among(word, with_operand) ? operand : word + 2;

	if (text_starts(word, "-Wl,"))
		read_linker_words(reader, names_split(pool, word + strlen("-Wl,"), ","));
	else if (text_equal(word, "-Xlinker"))
		read_linker_words(reader, (struct names){ &value, 1 });
	else if (text_starts(word, "--output="))
		invocation->output = word + strlen("--output=");
	else if (text_is_among(word, "-o* --output") &&
		 !text_is_among(word, "-openmp* -opt-* -offload*"))
		invocation->output = value;
	else if (text_is_among(word,
			       "-x -xc -xc++* -xnone")) /* -xHost and the like name a processor. */
		reader->has_language = !text_equal(value, "none");
	else if (text_starts(word, "-L"))
		names_add(pool, &invocation->directories, value);
	else if (text_starts(word, "-l"))
		add_input(reader, value, true, false);
	else if (text_starts(word, "-fsycl-targets="))
		invocation->targets = strchr(word, '=') + 1;
	else
		read_switch(invocation, word);

	read_archs(reader, operand ?: word);
	if (text_is_among(word, for_device_link))
		names_add(pool, &invocation->device_link_options,
			  text_format(pool, "%s %s", word, operand ?: ""));
	if (!text_is_among(word, not_for_device_link))
		names_add_all(pool, &invocation->options, word, operand, NULL);
}

/* A directory, or a word that names nothing, is no input. So it belongs to the option before it. */
static bool is_operand(const char *word)
{
	struct stat info;

	return word[0] != '-' && !is_named_as_source(word) &&
	       (stat(word, &info) < 0 || S_ISDIR(info.st_mode));
}

struct invocation invocation_read(struct pool *pool, char **arguments, bool implies_sycl)
{
	struct invocation invocation = { .sycl = implies_sycl ? SYCL_ON : SYCL_UNSAID };
	struct word_reader reader = { .pool = pool, .invocation = &invocation };

	for (; *arguments; arguments++) {
		names_add(pool, &invocation.given, *arguments);
		add_expanded(pool, &invocation.words, *arguments, NULL);
	}
	for (size_t i = 0; i < invocation.words.count; i++) {
		const char *word = invocation.words.items[i];

		if (word[0] != '-' || !word[1])
			read_file_name(&reader, word);
		else if (i + 1 < invocation.words.count &&
			 (text_is_among(word, with_operand) ||
			  is_operand(invocation.words.items[i + 1])))
			read_option(&reader, word, invocation.words.items[++i]);
		else
			read_option(&reader, word, NULL);
	}
	return invocation;
}

bool invocation_has(const struct invocation *invocation, const char *prefix)
{
	FOR_EACH(word, invocation->words)
		if (text_starts(*word, prefix))
			return true;
	return false;
}
