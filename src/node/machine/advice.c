#include "node/machine/advice.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "lib/base/path.h"
#include "lib/base/template.h"
#include "lib/host/sysroot.h"

/*
 * A terminal would obey control characters, and JSON cannot hold bytes that are not UTF-8. So the
 * command has printf produce them. That cannot work for a final newline, which $(...) drops.
 */
static const char *printable_word(struct pool *pool, const char *word)
{
	struct buffer escaped = { .pool = pool };

	if (!*word || text_is_line(word) || text_ends(word, "\n"))
		return shell_word(pool, word);
	for (const unsigned char *at = (const unsigned char *)word; *at; at++)
		buffer_format(&escaped, isalnum(*at) || strchr("/._:", *at) ? "%c" : "\\%03o", *at);
	return text_format(pool, "\"$(printf '%s')\"", buffer_text(&escaped));
}

const char *advice_command(struct pool *pool, const char *format, ...)
{
	struct buffer command = { .pool = pool };
	const char *hole;
	va_list words;

	va_start(words, format);
	for (; (hole = strstr(format, "%s")); format = hole + 2)
		buffer_format(&command, "%.*s%s", (int)(hole - format), format,
			      printable_word(pool, va_arg(words, const char *)));
	va_end(words);
	buffer_format(&command, "%s", format);
	return buffer_text(&command);
}

/* The linker with a file's directory off its library path. */
static struct linker without_directory_of(struct pool *pool, const struct linker *shell,
					  const char *file)
{
	const char *unwanted = sysroot_real(pool, shell->root, path_parent(pool, file));
	struct linker after = *shell;

	after.library_path = (struct names){ 0 };
	FOR_EACH(directory, shell->library_path)
		if (!text_equal(sysroot_real(pool, shell->root, *directory), unwanted))
			names_add(pool, &after.library_path, *directory);
	return after;
}

const char *advice_drop_directory(struct pool *pool, const struct linker *shell, const char *file)
{
	struct names kept = without_directory_of(pool, shell, file).library_path;

	if (kept.count == shell->library_path.count)
		return NULL;
	if (!kept.count)
		return "unset LD_LIBRARY_PATH";
	return advice_command(pool, "export LD_LIBRARY_PATH=%s", names_join(pool, kept, ":"), NULL);
}

const char *advice_drop_if_harmless(struct pool *pool, const struct linker *shell,
				    const struct chain *chain, const char *file)
{
	struct linker after = without_directory_of(pool, shell, file);

	FOR_EACH(library, *chain) {
		if (!library->path || text_equal(library->path, file))
			continue;
		if (linker_find(pool, shell, NULL, library->name) &&
		    !linker_find(pool, &after, NULL, library->name))
			return NULL;
	}
	return advice_drop_directory(pool, shell, file);
}

const char *advice_append_directories(struct pool *pool, const struct linker *shell,
				      struct names directories)
{
	return advice_command(pool,
			      shell->library_path.count
				      ? "export LD_LIBRARY_PATH=\"$LD_LIBRARY_PATH\":%s"
				      : "export LD_LIBRARY_PATH=%s",
			      names_join(pool, directories, ":"), NULL);
}

const char *advice_prepend_directories(struct pool *pool, const struct linker *shell,
				       struct names directories)
{
	return advice_command(pool,
			      shell->library_path.count
				      ? "export LD_LIBRARY_PATH=%s:\"$LD_LIBRARY_PATH\""
				      : "export LD_LIBRARY_PATH=%s",
			      names_join(pool, directories, ":"), NULL);
}
