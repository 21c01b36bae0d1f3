// A program's source in a page: coloured, with the lines that findings point at marked.
#pragma once

#include "grader/diagnosis/diagnosis.h"

// A longer file is a table of data or an accident, and would stall the browser.
enum { MAX_LISTED_LINES = 20000 };

struct listing {
    const struct diagnosis *diagnosis;
    GPtrArray *files; // for each file of the source, its lines as markup
};

struct listing listing_new(const struct diagnosis *diagnosis);
void listing_clear(struct listing *listing);

// "scan.cu:22", as a link into the full source.
void listing_add_link(GString *page, const struct listing *listing,
                      const struct location *location);

// The lines of one finding with their notes, between their neighbours.
void listing_add_excerpt(GString *page, const struct listing *listing,
                         const struct finding *finding);

// Every file in full, with each finding under its lines.
void listing_add_files(GString *page, const struct listing *listing);

// The class that colours a finding.
const char *finding_tone(const struct finding *finding);
