// Finds several downloads from Canvas in one folder, each in a subfolder or an archive of its own.
#pragma once

#include "grader/classroom/labels.h"

// Their paths, each with a "/" at its end, or empty for the top. The list is empty unless there
// are several. Canvas's roster may be NULL.
GPtrArray *downloads_find(const GPtrArray *uploads, const struct roster *canvas);

// How much of a path only says which download it is in. More than its length for a folder on the
// way to one.
size_t downloads_prefix_length(const GPtrArray *downloads, const char *path);
