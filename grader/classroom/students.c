// The first part of each path names a student, in one of the ways that docs/instructors.md lists.
#include "grader/classroom/students.h"

#include <string.h>

#include "grader/classroom/downloads.h"
#include "grader/classroom/labels.h"

enum { MAX_SLUG_BYTES = 120 };

bool name_is_customary(const char *path)
{
    return name_matches("(^|/)student(_func)?(-\\d+| ?\\(\\d+\\))?\\.cu(\\.txt)?$", path);
}

static bool is_under(const struct upload *upload, size_t skip)
{
    return strlen(upload->path) > skip;
}

// Whether what lies `skip` bytes into the paths looks like a class, not like one student's files.
static bool looks_like_class(const GPtrArray *uploads, size_t skip)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < uploads->len; i++) {
        const struct upload *upload = uploads->pdata[i];
        if (!is_under(upload, skip))
            continue;
        bool is_folder;
        g_autofree char *top = top_of(upload, skip, &is_folder);
        struct label label;
        if (read_platform_label(top, is_folder, NULL, &label)) {
            label_clear(&label);
            return true;
        }
        if (name_is_customary(top))
            return false;
        if (name_is_cuda(upload->path) && !name_matches("^attempt", top))
            g_hash_table_add(owners, g_steal_pointer(&top));
    }
    return g_hash_table_size(owners) > 1;
}

// A class is often zipped together with the folder that holds it. Returns the length of that.
static size_t wrapper_length(const GPtrArray *uploads, size_t skip)
{
    g_autofree char *only = NULL;
    for (unsigned i = 0; i < uploads->len; i++) {
        if (!is_under(uploads->pdata[i], skip))
            continue;
        bool is_folder;
        g_autofree char *top = top_of(uploads->pdata[i], skip, &is_folder);
        struct label label;
        if (only && !g_str_equal(top, only))
            return skip;
        if (!only && read_platform_label(top, is_folder, NULL, &label)) {
            label_clear(&label);
            return skip;
        }
        if (!only)
            only = g_steal_pointer(&top);
    }
    if (!only)
        return skip;
    size_t inside = skip + strlen(only) + 1, deeper = wrapper_length(uploads, inside);
    return deeper > inside || looks_like_class(uploads, inside) ? deeper : skip;
}

static void file_clear(void *file)
{
    g_free(((struct student_file *)file)->path);
}

struct student *student_new(const char *name, const char *id, enum platform platform)
{
    struct student *student = g_new0(struct student, 1);
    student->name = g_strdup(name);
    student->filed_as = g_strdup(name);
    student->id = g_strdup(id);
    student->platform = platform;
    student->guesses = g_ptr_array_new_with_free_func(g_free);
    student->files = g_array_new(FALSE, FALSE, sizeof(struct student_file));
    g_array_set_clear_func(student->files, file_clear);
    return student;
}

void student_free(void *data)
{
    struct student *student = data;
    g_free(student->name);
    g_free(student->filed_as);
    g_free(student->id);
    g_ptr_array_unref(student->guesses);
    g_free(student->slug);
    g_array_unref(student->files);
    g_free(student);
}

struct student *student_from_uploads(const GPtrArray *uploads)
{
    struct student *student = student_new("", "", PLATFORM_NONE);
    for (unsigned i = 0; i < uploads->len; i++) {
        const struct upload *upload = uploads->pdata[i];
        struct student_file file = {.upload = upload, .path = g_strdup(upload->path)};
        g_array_append_val(student->files, file);
    }
    return student;
}

static void assign(const struct upload *upload, size_t skip, const struct label *label,
                   GHashTable *known, GPtrArray *students)
{
    g_autofree char *key = g_strconcat(*label->id ? platform_name(label->platform) : label->name,
                                       "/", label->id, NULL);
    struct student *student = g_hash_table_lookup(known, key);
    if (!student) {
        student = student_new(label->name, label->id, label->platform);
        if (label->is_doubtful)
            g_ptr_array_add(student->guesses,
                            g_strdup_printf("Of the numbers in the name of the file, %s was taken "
                                            "for the ID, after the name '%s'.",
                                            label->id, label->name));
        g_ptr_array_add(students, student);
        g_hash_table_insert(known, g_steal_pointer(&key), student);
    }
    const char *rest = strchr(upload->path + skip, '/');
    // What is left of a name may be "..", which must not become a path.
    const char *first = name_matches("^\\.\\.?$", label->file) ? "_" : label->file;
    char *path = *first ? g_strconcat(first, rest, NULL) : g_strdup(rest ? rest + 1 : "");
    struct student_file file = {upload, path, label->attachment, label->is_late};
    g_array_append_val(student->files, file);
}

static int compare_students(const void *first, const void *second)
{
    const struct student *a = *(struct student *const *)first,
                         *b = *(struct student *const *)second;
    int order = g_ascii_strcasecmp(a->name, b->name);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->id, b->id);
}

// Two names that differ only in case would share a file once the reports are copied to a laptop.
static char *make_slug(const struct student *student, GHashTable *taken)
{
    g_autofree char *full = g_strjoin("_", *student->filed_as ? student->filed_as : student->name,
                                      *student->id ? student->id : NULL, NULL);
    GString *slug = g_string_new(NULL);
    for (const char *at = full; *at && slug->len < MAX_SLUG_BYTES; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_safe = g_unichar_isalnum(letter) || g_unichar_ismark(letter) ||
                       (at > full && (letter == '-' || letter == '.'));
        g_string_append_unichar(slug, is_safe ? letter : '_');
    }
    size_t length = slug->len;
    for (int copy = 2; !g_hash_table_add(taken, g_utf8_casefold(slug->str, -1)) || !slug->len;
         copy++)
        g_string_append_printf(g_string_truncate(slug, length), "~%d", copy);
    return g_string_free(slug, FALSE);
}

GPtrArray *students_from_download(const GPtrArray *uploads, const struct roster *canvas)
{
    GPtrArray *students = g_ptr_array_new_with_free_func(student_free);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) downloads = downloads_find(uploads, canvas);
    size_t wrapper = wrapper_length(uploads, 0);
    for (unsigned i = 0; i < uploads->len; i++) {
        const struct upload *upload = uploads->pdata[i];
        size_t skip = MAX(wrapper, downloads_prefix_length(downloads, upload->path));
        // A later download has most files of an earlier one again.
        if (!is_under(upload, skip) ||
            (downloads->len > 0 && !g_hash_table_add(seen, upload->path + skip)))
            continue;
        bool is_folder;
        g_autofree char *top = top_of(upload, skip, &is_folder);
        struct label label = read_label(top, is_folder, canvas);
        assign(upload, skip, &label, known, students);
        label_clear(&label);
    }
    return students;
}

void students_arrange(GPtrArray *students)
{
    g_ptr_array_sort(students, compare_students);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        student->slug = make_slug(student, taken);
    }
}
