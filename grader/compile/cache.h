// Compiled objects, kept under a digest of all that went into them, in $CS344_CACHE or else
// ~/.cache/cs344. It only saves time, so a cache that cannot be written is no error.
#pragma once

#include <glib.h>

// Copies the object to `object_path`, and returns what the compiler said of it; NULL on a miss.
// An entry may be text alone: then `object_path` is NULL for both.
char *cache_fetch(const char *key, const char *object_path);
void cache_store(const char *key, const char *object_path, const char *log);

// Adds the names and contents of all that a folder holds to a key.
void cache_digest_folder(GChecksum *checksum, const char *folder);
// Adds a text with its end, so that two texts never run together.
void cache_digest_text(GChecksum *checksum, const char *text);
