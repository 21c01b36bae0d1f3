// What the names in a download say of whose work they hold.
#pragma once

#include <stdint.h>

#include "grader/classroom/roster.h"
#include "grader/classroom/upload.h"

// What one name at the top of the download says.
struct label {
    char *name, *id, *file;
    uint64_t attachment;
    bool is_late, is_doubtful;
    enum platform platform;
};

// The part of a path that starts `skip` bytes in, and whether that is a real folder rather than a
// file or an archive.
char *top_of(const struct upload *upload, size_t skip, bool *is_folder);

// Canvas's roster may be NULL. The first fails unless Canvas or Moodle has made the name.
bool read_platform_label(const char *top, bool is_folder, const struct roster *canvas,
                         struct label *label);
struct label read_label(const char *top, bool is_folder, const struct roster *canvas);
void label_clear(struct label *label);
