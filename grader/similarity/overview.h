// index.html, which lists every pair, and the pages that it links to.
#pragma once

#include "grader/similarity/pairs.h"

enum { MAX_PAIR_PAGES = 200 };

// A file name to its HTML.
GHashTable *overview_pages(const struct problem_set *set, const GPtrArray *works,
                           const struct matches *matches, bool has_idioms);
