// What one student's archive does wrong becomes a problem of that archive. Only a fault of the
// download as a whole is an error.
#include "grader/classroom/upload.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "grader/compile/source.h"
#include "grader/support/text.h"

#define ARCHIVE_ENDINGS "zip|tar|tgz|tar\\.gz|tar\\.bz2|tar\\.xz|7z|rar"
#define SOURCE_ENDINGS "cu|cuh|cuda|h|hh|hpp|hxx|c|cc|cpp|cxx|inl|inc|txt"

enum { MAX_DEPTH = 4, MAX_PATH_LENGTH = 1000, BLOCK_BYTES = 64 << 10 };

// What is left of a limit. docs/instructors.md states them.
struct allowance {
    int64_t bytes, files;
};

static const struct allowance per_archive = {256 << 20, 20000};
static const struct allowance per_download = {8LL << 30, 1000000};
static const int64_t max_source_bytes = 2LL << 30;

struct reading {
    GPtrArray *uploads;
    const char *skipped;
    struct allowance download;
    struct allowance archive; // of the outermost inner archive that is open
    unsigned depth;           // of inner archives
    int64_t source_bytes;
};

bool name_matches(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS | TEXT_BYTES, 0);
}

bool name_is_archive(const char *name)
{
    return name_matches("\\.(" ARCHIVE_ENDINGS ")$", name);
}

bool name_is_cuda(const char *name)
{
    return name_matches("\\.cu(\\.txt)?$", name);
}

char *name_stem(const char *name)
{
    char *stem = text_capture(
        "(?i)^(.+?)(\\.(" ARCHIVE_ENDINGS "|" SOURCE_ENDINGS "|pdf|docx?|md|html|ipynb))*$", name);
    return stem ? stem : g_strdup(name);
}

static bool is_clutter(const char *path)
{
    return name_matches("(^|/)(__MACOSX|\\._[^/]*|\\.DS_Store|\\.git[^/"
                        "]*|\\.ipynb_checkpoints|\\.toolkit|\\.vscode|"
                        "Thumbs\\.db|desktop\\.ini)(/|$)",
                        path);
}

static void upload_free(void *data)
{
    struct upload *upload = data;
    g_free(upload->path);
    g_bytes_unref(upload->text);
    g_free(upload->problem);
    g_free(upload);
}

static struct upload *add(struct reading *reading, const char *path, const char *problem)
{
    struct upload *upload = g_new0(struct upload, 1);
    upload->path = g_strndup(
        path,
        (size_t)(g_utf8_offset_to_pointer(path, MIN(g_utf8_strlen(path, -1), MAX_PATH_LENGTH)) -
                 path));
    upload->problem = problem ? text_printable(problem) : NULL;
    g_ptr_array_add(reading->uploads, upload);
    return upload;
}

// A name in a zip is UTF-8 or else code page 437. `escapes` is set if it points out of its folder.
static char *join_name(const char *folder, const char *raw, bool *escapes)
{
    g_autofree char *decoded = g_utf8_validate(raw, -1, NULL)
                                   ? g_utf8_normalize(raw, -1, G_NORMALIZE_NFC)
                                   : g_convert(raw, -1, "UTF-8", "CP437", NULL, NULL, NULL);
    g_autofree char *name = text_printable(decoded ? decoded : raw);
    g_auto(GStrv) parts = g_strsplit_set(g_strdelimit(name, "\t\n", ' '), "/\\", -1);
    GString *path = g_string_new(folder);
    *escapes = *name == '/';
    for (char **part = parts; *part; part++) {
        *escapes |= g_str_equal(*part, "..");
        if (!g_strv_contains((const char *[]){"", ".", "..", NULL}, *part))
            g_string_append_printf(path, "%s%s", path->len ? "/" : "", *part);
    }
    return g_string_free(path, FALSE);
}

static bool download_is_too_large(const struct reading *reading)
{
    return reading->download.bytes < 0 || reading->download.files < 0 ||
           reading->source_bytes > max_source_bytes;
}

// Returns false once a limit has been passed.
static bool spend(struct reading *reading, int64_t bytes, int64_t files)
{
    reading->download.bytes -= bytes;
    reading->download.files -= files;
    reading->archive.bytes -= bytes;
    reading->archive.files -= files;
    return !download_is_too_large(reading) &&
           (reading->depth == 0 || (reading->archive.bytes >= 0 && reading->archive.files >= 0));
}

// How much of a file is worth holding.
static int64_t size_limit(const char *path)
{
    if (name_is_archive(path))
        return per_archive.bytes;
    return name_matches("\\.(" SOURCE_ENDINGS ")$|(^|/)[^./]+$", path) ? MAX_SOURCE_BYTES : -1;
}

static void add_oversized(struct reading *reading, const char *path)
{
    add(reading, path,
        name_is_archive(path) ? "is larger than 256 MiB, the limit for an archive"
        : name_is_cuda(path)  ? "is larger than 4 MiB, the limit for a source file"
                              : NULL);
}

static struct archive *archive_new(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_format_zip_seekable(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_7zip(archive);
    archive_read_support_format_rar(archive);
    archive_read_support_format_rar5(archive);
    return archive;
}

static const char *archive_trouble(struct archive *archive)
{
    return archive_error_string(archive) ? archive_error_string(archive) : "it is damaged";
}

static bool read_archive(struct reading *reading, struct archive *archive, const char *folder);

static void add_archive(struct reading *reading, const char *path, GBytes *contents)
{
    if (reading->depth == MAX_DEPTH) {
        add(reading, path, "lies inside too many other archives");
        return;
    }
    if (reading->depth++ == 0)
        reading->archive = per_archive;
    unsigned count_before = reading->uploads->len;
    int64_t source_bytes_before = reading->source_bytes;
    struct archive *archive = archive_new();
    bool is_read = archive_read_open_memory(archive, g_bytes_get_data(contents, NULL),
                                            g_bytes_get_size(contents)) == ARCHIVE_OK &&
                   read_archive(reading, archive, path);
    g_autofree char *problem =
        !spend(reading, 0, 0)
            ? g_strdup("expands past 256 MiB or 20,000 files, the limit for an archive")
        : is_read ? NULL
                  : g_strconcat("cannot be opened: ", archive_trouble(archive), NULL);
    if (problem) {
        g_ptr_array_set_size(reading->uploads, (int)count_before);
        reading->source_bytes = source_bytes_before;
    }
    add(reading, path, problem)->is_folder = true;
    archive_read_free(archive);
    reading->depth--;
}

static void add_file(struct reading *reading, const char *path, GBytes *contents)
{
    size_t bytes;
    const void *data = g_bytes_get_data(contents, &bytes);
    if (name_is_archive(path)) {
        add_archive(reading, path, contents);
    } else if (name_is_cuda(path) || bytes == 0 || !memchr(data, 0, bytes)) {
        add(reading, path, NULL)->text = g_bytes_new(data, bytes);
        reading->source_bytes += (int64_t)bytes;
    } else {
        add(reading, path, NULL);
    }
}

static void read_member(struct reading *reading, struct archive *archive, const char *path,
                        int64_t size)
{
    g_autoptr(GByteArray) kept = g_byte_array_new();
    unsigned char block[BLOCK_BYTES];
    int64_t limit = size_limit(path);
    ssize_t count = 0;
    // The size that an archive states may be a lie.
    bool fits = size <= limit;
    while (fits && (count = archive_read_data(archive, block, BLOCK_BYTES)) > 0) {
        g_byte_array_append(kept, block, (unsigned)count);
        fits = spend(reading, count, 0) && kept->len <= limit;
    }
    // A zip lets us step over a file; other archives have to be expanded on the way.
    if (size > limit && (reading->depth > 0 || archive_format(archive) != ARCHIVE_FORMAT_ZIP))
        spend(reading, MIN(size, per_download.bytes + 1), 0);

    if (count < 0) {
        g_autofree char *problem = g_strconcat("cannot be read: ", archive_trouble(archive), NULL);
        add(reading, path, problem);
    } else if (!fits) {
        add_oversized(reading, path);
    } else {
        g_autoptr(GBytes) contents = g_byte_array_free_to_bytes(g_steal_pointer(&kept));
        add_file(reading, path, contents);
    }
}

static bool read_archive(struct reading *reading, struct archive *archive, const char *folder)
{
    while (spend(reading, 0, 1)) {
        struct archive_entry *entry;
        int status = archive_read_next_header(archive, &entry);
        if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
            return status == ARCHIVE_EOF;
        bool escapes;
        const char *name = archive_entry_pathname(entry);
        g_autofree char *path = join_name(folder, name ? name : "(unreadable name)", &escapes);
        unsigned count_before = reading->uploads->len;
        if (archive_entry_filetype(entry) == AE_IFDIR)
            add(reading, path, NULL)->is_folder = true;
        else
            read_member(reading, archive, path, MAX(archive_entry_size(entry), 0));

        bool is_link = archive_entry_symlink(entry) || archive_entry_hardlink(entry);
        bool is_ignored = is_clutter(path) || g_str_equal(path, folder);
        if (is_ignored || escapes || is_link)
            g_ptr_array_set_size(reading->uploads, (int)count_before);
        if (!is_ignored && (escapes || is_link))
            add(reading, path,
                is_link ? "is a link, which is not followed"
                        : "has a path that leaves its archive");
    }
    return false;
}

static void read_file(struct reading *reading, const char *file, const char *path, int64_t size)
{
    g_autoptr(GError) problem = NULL;
    char *text;
    size_t bytes;
    if (size > size_limit(path)) {
        add_oversized(reading, path);
    } else if (g_file_get_contents(file, &text, &bytes, &problem)) {
        g_autoptr(GBytes) contents = g_bytes_new_take(text, bytes);
        add_file(reading, path, contents);
    } else {
        add(reading, path, "cannot be read");
    }
}

static bool read_folder(struct reading *reading, const char *folder, const char *folder_path)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && spend(reading, 0, 1) && (name = g_dir_read_name(entries));) {
        bool escapes;
        g_autofree char *file = g_build_filename(folder, name, NULL);
        g_autofree char *path = join_name(folder_path, name, &escapes);
        struct stat status;
        if (is_clutter(path) || g_strcmp0(file, reading->skipped) == 0)
            continue;
        if (lstat(file, &status) != 0)
            add(reading, path, "cannot be read");
        else if (S_ISDIR(status.st_mode))
            add(reading, path, read_folder(reading, file, path) ? NULL : "cannot be read")
                ->is_folder = true;
        else if (S_ISREG(status.st_mode))
            read_file(reading, file, path, status.st_size);
        else
            add(reading, path,
                S_ISLNK(status.st_mode) ? "is a link, which is not followed"
                                        : "is not an ordinary file");
    }
    return entries != NULL;
}

static bool read_download(struct reading *reading, const char *path, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real || g_file_test(real, G_FILE_TEST_IS_DIR))
        return (real && read_folder(reading, real, "")) ||
               fail(error, EXIT_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    if (!g_file_test(real, G_FILE_TEST_IS_REGULAR) || name_is_cuda(path))
        return fail(error, EXIT_USAGE, "%s is neither a folder nor a zip of submissions.", path);

    struct archive *archive = archive_new();
    bool is_read = (archive_read_open_filename(archive, real, BLOCK_BYTES) == ARCHIVE_OK &&
                    read_archive(reading, archive, "")) ||
                   download_is_too_large(reading) ||
                   fail(error, EXIT_USAGE, "cannot read %s as a zip: %s. Is the download complete?",
                        path, archive_trouble(archive));
    archive_read_free(archive);
    return is_read;
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp((*(struct upload *const *)first)->path, (*(struct upload *const *)second)->path);
}

GPtrArray *uploads_read(const char *path, const char *skipped, GError **error)
{
    g_autoptr(GPtrArray) uploads = g_ptr_array_new_with_free_func(upload_free);
    g_autofree char *real_skipped = skipped ? realpath(skipped, NULL) : NULL;
    struct reading reading = {uploads, real_skipped, .download = per_download};

    // libarchive turns names into the locale's character set, and loses those that do not fit.
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(unicode);
    bool is_read = read_download(&reading, path, error);
    uselocale(before);
    if (unicode)
        freelocale(unicode);

    if (is_read && download_is_too_large(&reading))
        is_read = fail(error, EXIT_USAGE,
                       "%s expands past the limit of 8 GiB, 2 GiB of source code or a million "
                       "files. Grade it in parts.",
                       path);
    g_ptr_array_sort(uploads, compare_paths);
    return is_read ? g_steal_pointer(&uploads) : NULL;
}
