#include "grader/classroom/zip.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#include "grader/support/error.h"

static ssize_t append_bytes(struct archive *zip, void *array, const void *bytes, size_t count)
{
    (void)zip;
    g_byte_array_append(array, bytes, (unsigned)count);
    return (ssize_t)count;
}

// With no time set, a member is dated 1 January 1980 in every time zone.
static bool add_member(struct archive *zip, const struct zip_member *member)
{
    size_t bytes;
    const void *data = g_bytes_get_data(member->contents, &bytes);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, member->path);
    archive_entry_set_mode(entry, AE_IFREG | member->mode);
    archive_entry_set_size(entry, (int64_t)bytes);
    bool is_added = archive_write_header(zip, entry) >= ARCHIVE_WARN &&
                    archive_write_data(zip, data, bytes) >= 0;
    archive_entry_free(entry);
    return is_added;
}

static bool write_members(const GArray *members, GByteArray *bytes, GError **error)
{
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_set_bytes_in_last_block(zip, 1);
    bool is_made = archive_write_open(zip, bytes, NULL, append_bytes, NULL) == ARCHIVE_OK;
    for (unsigned i = 0; i < members->len && is_made; i++)
        is_made = add_member(zip, &g_array_index(members, struct zip_member, i));
    is_made = (is_made && archive_write_close(zip) == ARCHIVE_OK) ||
              fail(error, EXIT_CANNOT_GRADE, "cannot make the zip: %s", archive_error_string(zip));
    archive_write_free(zip);
    return is_made;
}

GBytes *zip_make(const GArray *members, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    // libarchive marks a name as UTF-8 only if that is the locale's character set.
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(unicode);
    bool is_made = write_members(members, bytes, error);
    uselocale(before);
    if (unicode)
        freelocale(unicode);
    return is_made ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}
