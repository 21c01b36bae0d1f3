#include "grader/render/page.h"

// The build makes them from page.css and profile.css.
extern const unsigned char page_style[], profile_style[];

void page_add(GString *page, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, values);
    va_end(values);
    g_string_append(page, markup);
}

void page_add_sentence(GString *page, const char *sentence)
{
    g_auto(GStrv) pieces = g_regex_split_simple("`([^`]+)`", sentence, 0, 0);
    for (size_t i = 0; pieces[i]; i++)
        page_add(page, i % 2 ? "<code>%s</code>" : "%s", pieces[i]);
}

static GString *start_with_style(const char *title, const char *more_style)
{
    GString *page = g_string_new(NULL);
    // The policy is a second lock, behind the escaping: the browser runs and fetches nothing.
    page_add(page,
             "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" "
             "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<title>%s</title>\n",
             title);
    g_string_append_printf(page, "<style>\n%s%s</style>\n</head>\n<body>\n", page_style,
                           more_style);
    return page;
}

GString *page_start(const char *title)
{
    return start_with_style(title, "");
}

GString *page_start_profile(const char *title)
{
    return start_with_style(title, (const char *)profile_style);
}

char *page_finish(GString *page)
{
    g_string_append(page, "</body>\n</html>\n");
    return g_string_free(page, FALSE);
}
