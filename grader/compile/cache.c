// An entry is one file, so that it appears whole or not at all: a digest of the rest, the log, a
// zero byte, the object. One that does not match its digest is a miss, and is written again.
#include "grader/compile/cache.h"

#include <glib/gstdio.h>
#include <string.h>

#include "grader/support/paths.h"
#include "grader/support/text.h"

enum { MAX_CACHE_BYTES = 512 << 20 };

enum { DIGEST_BYTES = 64 }; // SHA-256, in hexadecimal

// The number is the version of the format. Entries of other versions only wait to be evicted.
#define ENTRY_SUFFIX ".object3"
#define ANY_ENTRY "*.object?"

static char *cache_folder(void)
{
    const char *chosen = g_getenv("CS344_CACHE");
    return chosen && *chosen ? g_strdup(chosen)
                             : g_build_filename(g_get_user_cache_dir(), "cs344", NULL);
}

static char *entry_path(const char *key)
{
    g_autofree char *folder = cache_folder();
    return g_strconcat(folder, "/", key, ENTRY_SUFFIX, NULL);
}

char *cache_fetch(const char *key, const char *object_path)
{
    g_autofree char *path = entry_path(key);
    g_autofree char *entry = NULL;
    size_t bytes;
    if (!g_file_get_contents(path, &entry, &bytes, NULL) || bytes <= DIGEST_BYTES)
        return NULL;
    const char *log = entry + DIGEST_BYTES, *object = log + strlen(log) + 1;
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)log, bytes - DIGEST_BYTES);
    if (memcmp(entry, digest, DIGEST_BYTES) != 0 || object > entry + bytes ||
        (object_path && !file_write(object_path, object, (size_t)(entry + bytes - object), NULL)))
        return NULL;
    g_utime(path, NULL);
    return g_strdup(log);
}

// Removes the entry that was used longest ago. Returns false if there was no need.
static bool evict_one(void)
{
    g_autofree char *folder = cache_folder();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    g_autofree char *oldest = NULL;
    time_t oldest_use = 0;
    off_t total = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (!g_pattern_match_simple(ANY_ENTRY, name) || g_stat(path, &status) != 0)
            continue;
        total += status.st_size;
        if (!oldest || status.st_mtime < oldest_use) {
            g_free(oldest);
            oldest = g_steal_pointer(&path);
            oldest_use = status.st_mtime;
        }
    }
    return total > MAX_CACHE_BYTES && g_unlink(oldest) == 0;
}

void cache_store(const char *key, const char *object_path, const char *log)
{
    g_autofree char *object = NULL;
    size_t bytes = 0;
    if (object_path && !g_file_get_contents(object_path, &object, &bytes, NULL))
        return;
    g_autoptr(GString) entry = g_string_new_len(log, (gssize)strlen(log) + 1);
    g_string_append_len(entry, object, (gssize)bytes);
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)entry->str, entry->len);
    g_string_prepend(entry, digest);
    g_autofree char *path = entry_path(key);
    file_write(path, entry->str, entry->len, NULL);
    while (evict_one())
        ;
}

void cache_digest_folder(GChecksum *checksum, const char *folder)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, text_compare);
    for (unsigned i = 0; i < paths->len; i++) {
        g_autofree char *contents = NULL;
        g_checksum_update(checksum, paths->pdata[i], -1);
        if (g_file_get_contents(paths->pdata[i], &contents, NULL, NULL))
            g_checksum_update(checksum, (guchar *)contents, -1);
        else
            cache_digest_folder(checksum, paths->pdata[i]);
    }
}

void cache_digest_text(GChecksum *checksum, const char *text)
{
    g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
}
