// Asks the stream and the environment what they can show.
#include "grader/render/style.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static unsigned terminal_columns(FILE *stream)
{
    struct winsize size = {0};
    if (!isatty(fileno(stream)) || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return 0;
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return size.ws_col ? size.ws_col : 80;
}

struct style style_for(FILE *stream)
{
    unsigned columns = terminal_columns(stream);
    const char *refusal = g_getenv("NO_COLOR");
    if (columns == 0 || (refusal && *refusal))
        return PLAIN_STYLE(columns);
    return (struct style){"\033[1m",    "\033[2m", "\033[1;31m", "\033[1;32m",
                          "\033[1;33m", "\033[0m", columns};
}

void status_line_show(const char *text)
{
    // Blanks rather than an escape sequence, and short of the edge, so that it never wraps.
    int width = (int)terminal_columns(stderr) - 1;
    if (width > 0)
        fprintf(stderr, "\r%-*.*s\r", width, width, text);
}
