// Fits a Markdown page to a handout, which lacks some of what the page may point to.
#pragma once

#include <glib.h>
#include <stdbool.h>

struct handout_page {
    const char *path;  // within the handout
    GHashTable *paths; // of all its files and folders, each with a / before it
    bool is_ours;      // an instructor's page keeps what it says of folders such as tests/
    bool lacks_hints;
};

// A dead link becomes its words. A sentence, a table's row or a block of code that sends the reader
// to what is not there is dropped.
char *handout_page_fit(const struct handout_page *page, const char *text);
