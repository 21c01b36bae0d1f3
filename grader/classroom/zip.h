// Writes a zip archive in memory.
#pragma once

#include <glib.h>

struct zip_member {
    const char *path; // UTF-8
    GBytes *contents;
    int mode; // such as 0644
};

// `members` is a list of struct zip_member. The same list always gives the same bytes.
GBytes *zip_make(const GArray *members, GError **error);
