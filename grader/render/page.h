// Writes self-contained HTML pages. They have no scripts, and fetch nothing.
#pragma once

#include <glib.h>

// Up to and including <body>, with the style sheet of page.css.
GString *page_start(const char *title);
GString *page_start_profile(const char *title); // with that of profile.css too

// Returns the page's text. The caller frees it.
char *page_finish(GString *page);

// `format` is markup, and the values are escaped, so they stay text. They must be valid UTF-8: pass
// whatever a user chose through text_printable(). GLib cannot read a `*` in this format.
G_GNUC_PRINTF(2, 3) void page_add(GString *page, const char *format, ...);

// Adds a sentence as text, with what stands between `backticks` set as code.
void page_add_sentence(GString *page, const char *sentence);
