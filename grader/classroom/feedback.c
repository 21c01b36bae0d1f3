#include <math.h>
#include <string.h>
#include <unistd.h>

#include "grader/classroom/gradebook.h"
#include "grader/classroom/zip.h"
#include "grader/render/page.h"
#include "grader/support/paths.h"

static char *banner_of(const struct gradebook *book, const struct row *row)
{
    g_autoptr(GPtrArray) guesses = row_guesses(row);
    const char *assignment = book->options->assignment;
    GString *banner = g_string_new(NULL);
    page_add(banner, "<div class=\"card\"><p><b>%s</b> <span class=\"faint\">%s</span>",
             row->student->name, assignment ? assignment : "");
    if (!isnan(row->grade))
        page_add(banner, " <span class=\"points\">grade: %g of %g</span>", row->grade,
                 book->max_score);
    g_string_append(banner, "</p>\n");
    for (unsigned i = 0; i < row->reasons->len; i++)
        page_add(banner, "<p>%s</p>\n", (char *)row->reasons->pdata[i]);
    for (unsigned i = 0; i < guesses->len; i++)
        page_add(banner, "<p class=\"warning\"><span class=\"chip\">a guess</span> %s</p>\n",
                 (char *)guesses->pdata[i]);
    if (guesses->len > 0)
        g_string_append(banner,
                        "<p class=\"faint\">If a guess is wrong, tell your instructor.</p>");
    g_string_append(banner, "</div>\n");
    return g_string_free(banner, FALSE);
}

// Both platforms split a name at its underscores, and take the first number for the ID.
static char *without_separators(const char *name)
{
    g_autofree char *plain = g_strdelimit(g_strdup(name), "_/\\", '-');
    return g_strconcat(g_ascii_isdigit(*plain) || strchr(".~", *plain) ? "-" : "", plain, NULL);
}

// Canvas takes a file back as a comment on one that was handed in. NULL if there is none.
static char *canvas_name(const struct row *row)
{
    const struct student *student = row->student;
    uint64_t attachment = 0;
    for (unsigned i = 0; i < student->files->len; i++)
        attachment =
            MAX(attachment, g_array_index(student->files, struct student_file, i).attachment);
    g_autofree char *name = without_separators(student->filed_as);
    return student->platform == PLATFORM_CANVAS && *student->id && attachment
               ? g_strdup_printf("%s_%s_%" G_GUINT64_FORMAT "_feedback.html", name, student->id,
                                 attachment)
               : NULL;
}

// Every version takes a folder that ends in an underscore.
static char *moodle_name(const struct row *row)
{
    const struct student *student = row->student;
    const struct enrolment *enrolment = student->enrolled[PLATFORM_MOODLE];
    if (!(enrolment || student->platform == PLATFORM_MOODLE) ||
        (!*student->filed_as && isnan(row->grade)))
        return NULL;
    g_autofree char *name = without_separators(student->name);
    return g_strconcat(name, "_", enrolment ? enrolment->id : student->id,
                       "_assignsubmission_file_/feedback.html", NULL);
}

static void member_clear(void *data)
{
    struct zip_member *member = data;
    g_free((char *)member->path);
    g_bytes_unref(member->contents);
}

static bool write_zip(struct gradebook *book, enum platform platform, const GPtrArray *pages,
                      GError **error)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(struct zip_member));
    g_array_set_clear_func(members, member_clear);
    for (unsigned i = 0; i < pages->len; i++) {
        const struct row *row = &g_array_index(book->rows, struct row, i);
        char *name = platform == PLATFORM_CANVAS ? canvas_name(row) : moodle_name(row);
        if (name)
            g_array_append_val(members,
                               ((struct zip_member){name, g_bytes_ref(pages->pdata[i]), 0644}));
    }
    g_autofree char *name = g_strconcat(platform_name(platform), "-feedback.zip", NULL);
    g_autofree char *path = g_build_filename(book->options->output, name, NULL);
    if (members->len == 0) {
        unlink(path);
        return true;
    }
    g_ptr_array_add(book->files, g_strdup(name));
    g_autoptr(GBytes) zip = zip_make(members, error);
    return zip && file_write(path, g_bytes_get_data(zip, NULL), g_bytes_get_size(zip), error);
}

bool feedback_write(struct gradebook *book, const struct ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    FOR_EACH_ROW (row, book) {
        g_autofree char *banner = banner_of(book, row);
        GBytes *page = ledger_complete_page(ledger, row, banner, error);
        if (!page)
            return false;
        g_ptr_array_add(pages, page);
    }
    return write_zip(book, PLATFORM_CANVAS, pages, error) &&
           write_zip(book, PLATFORM_MOODLE, pages, error);
}
