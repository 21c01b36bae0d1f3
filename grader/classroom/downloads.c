// A student's own folder may hold a name such as hw_3_2024_scan.cu, which reads as Canvas's. To
// take such folders for downloads would make one student of many, so any doubt leaves them as they
// are.
#include "grader/classroom/downloads.h"

#include <string.h>

struct census {
    GHashTable *folders;     // that hold a CUDA file with a name of Canvas's
    GHashTable *owners;      // of those files
    GHashTable *pairs;       // of such a folder and an owner
    GHashTable *attachments; // from an owner and a number to the name that has them
    GHashTable *texts;       // from a path within a download to the upload
    GPtrArray *others;       // the paths of the other CUDA files
    unsigned file_count;
    bool is_contradicted;
};

// Of the first part of the path that a platform has named. Returns false if there is none.
static bool find_label(const struct upload *upload, const struct roster *canvas, size_t *skip,
                       struct label *label)
{
    for (*skip = 0; *skip < strlen(upload->path); *skip += strcspn(upload->path + *skip, "/") + 1) {
        bool is_folder;
        g_autofree char *top = top_of(upload, *skip, &is_folder);
        if (read_platform_label(top, is_folder, canvas, label))
            return true;
    }
    return false;
}

// To Canvas, one attachment is always the same file.
static void count_file(struct census *census, const struct upload *upload, size_t skip,
                       const struct label *label)
{
    g_autofree char *folder = g_strndup(upload->path, skip);
    const char *owner = *label->id ? label->id : label->name;
    char *number = g_strdup_printf("%s/%" G_GUINT64_FORMAT, owner, label->attachment);
    char *name = g_strjoin("/", label->name, label->file, NULL);
    const char *known_name = g_hash_table_lookup(census->attachments, number);
    const struct upload *twin = g_hash_table_lookup(census->texts, upload->path + skip);
    census->is_contradicted |=
        (label->attachment > 0 && known_name && !g_str_equal(known_name, name)) ||
        (twin && twin->text && upload->text && !g_bytes_equal(twin->text, upload->text));
    g_hash_table_insert(census->attachments, number, name);
    g_hash_table_insert(census->texts, upload->path + skip, (void *)upload);
    g_hash_table_add(census->pairs, g_strconcat(folder, owner, NULL));
    g_hash_table_add(census->owners, g_strdup(owner));
    g_hash_table_add(census->folders, g_steal_pointer(&folder));
    census->file_count++;
}

static bool shows_downloads(const struct census *census)
{
    unsigned folders = g_hash_table_size(census->folders);
    unsigned owners = g_hash_table_size(census->owners), pairs = g_hash_table_size(census->pairs);
    bool is_one_to_one = pairs == folders && pairs == owners;
    return !census->is_contradicted && census->file_count > census->others->len && folders > 1 &&
           folders <= owners + 1 && !is_one_to_one;
}

static bool holds_any(const char *folder, const GPtrArray *paths)
{
    bool holds = false;
    for (unsigned i = 0; i < paths->len; i++)
        holds |= g_str_has_prefix(paths->pdata[i], folder);
    return holds;
}

static GHashTable *table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

GPtrArray *downloads_find(const GPtrArray *uploads, const struct roster *canvas)
{
    g_autoptr(GHashTable) folders = table_new(NULL), owners = table_new(NULL),
                          pairs = table_new(NULL), attachments = table_new(g_free),
                          texts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    struct census census = {folders, owners, pairs, attachments, texts, .others = others};
    for (unsigned i = 0; i < uploads->len; i++) {
        const struct upload *upload = uploads->pdata[i];
        struct label label = {.platform = PLATFORM_NONE};
        size_t skip;
        if (!name_is_cuda(upload->path))
            continue;
        if (find_label(upload, canvas, &skip, &label) && label.platform == PLATFORM_CANVAS)
            count_file(&census, upload, skip, &label);
        else
            g_ptr_array_add(others, upload->path);
        label_clear(&label);
    }

    GPtrArray *downloads = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, folders);
    for (void *folder; shows_downloads(&census) && g_hash_table_iter_next(&each, &folder, NULL);)
        if (!*(char *)folder || !holds_any(folder, others))
            g_ptr_array_add(downloads, g_strdup(folder));
    return downloads;
}

size_t downloads_prefix_length(const GPtrArray *downloads, const char *path)
{
    size_t longest = 0, length = strlen(path);
    for (unsigned i = 0; i < downloads->len; i++) {
        const char *folder = downloads->pdata[i];
        if (g_str_has_prefix(path, folder) ||
            (g_str_has_prefix(folder, path) && folder[length] == '/'))
            longest = MAX(longest, strlen(folder));
    }
    return longest;
}
