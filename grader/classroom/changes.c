#include <math.h>
#include <string.h>

#include "grader/classroom/folder.h"
#include "grader/classroom/gradebook.h"
#include "grader/support/paths.h"

static bool is_heading(const struct csv_row *row, const struct csv_row *next)
{
    (void)next;
    return csv_column(row, "score") >= 0;
}

GArray *grades_last_written(const char *folder)
{
    // Release 0.1.0 has kept no copy.
    g_autofree char *copy = folder_pristine_path(folder, "grades.csv");
    g_autofree char *shown = g_build_filename(folder, "grades.csv", NULL);
    return csv_read(g_file_test(copy, G_FILE_TEST_EXISTS) ? copy : shown, is_heading, NULL);
}

static void change_clear(void *data)
{
    g_free(((struct change *)data)->name);
    g_free(((struct change *)data)->id);
}

static const char *old_cell(const GArray *old, unsigned index, const char *name)
{
    const struct csv_row *heading = (const struct csv_row *)old->data;
    return csv_cell(heading + index, csv_column(heading, name));
}

static void note(struct gradebook *book, const char *name, const char *id, const char *before,
                 const struct row *now)
{
    struct change change = {.before = *before ? g_ascii_strtod(before, NULL) : NAN,
                            .after = now ? now->grade : NAN,
                            .is_gone = !now};
    if (fabs(change.before - change.after) < 1e-6 || (isnan(change.before) && isnan(change.after)))
        return;
    change.name = g_strdup(name);
    change.id = g_strdup(id);
    g_array_append_val(book->changes, change);
}

// A student who was only on the roster has had another page, and one who was on none another ID.
static void compare(struct gradebook *book, const GArray *old)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (unsigned i = 1; i < old->len; i++) {
        g_hash_table_insert(places, (char *)old_cell(old, i, "report"), GUINT_TO_POINTER(i));
        g_hash_table_insert(places, (char *)old_cell(old, i, "id"), GUINT_TO_POINTER(i));
    }
    FOR_EACH_ROW (row, book) {
        g_autofree char *report = row_report(row);
        const char *id = student_id(row->student);
        unsigned place = GPOINTER_TO_UINT(g_hash_table_lookup(places, report));
        place = place || !*id ? place : GPOINTER_TO_UINT(g_hash_table_lookup(places, id));
        g_hash_table_add(found, GUINT_TO_POINTER(place));
        note(book, row->student->name, id, place ? old_cell(old, place, "score") : "", row);
    }
    for (unsigned i = 1; i < old->len; i++)
        if (!g_hash_table_contains(found, GUINT_TO_POINTER(i)))
            note(book, old_cell(old, i, "student"), old_cell(old, i, "id"),
                 old_cell(old, i, "score"), NULL);
}

bool changes_find(struct gradebook *book, GError **error)
{
    book->changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    g_array_set_clear_func(book->changes, change_clear);
    g_autoptr(GArray) old = grades_last_written(book->options->output);
    if (old && old->len > 0)
        compare(book, old);
    if (book->changes->len == 0)
        return true;

    g_autofree char *path = g_build_filename(book->options->output, "changes.csv", NULL);
    g_autofree char *earlier = NULL;
    size_t bytes = 0;
    g_autoptr(GString) table = g_file_get_contents(path, &earlier, &bytes, NULL)
                                   ? g_string_new_len(earlier, (gssize)bytes)
                                   : g_string_new("date,student,id,before,after\n");
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *date = g_date_time_format(now, "%F %R");
    for (unsigned i = 0; i < book->changes->len; i++) {
        const struct change *change = &g_array_index(book->changes, struct change, i);
        csv_add_text(table, date);
        csv_add_text(table, change->name);
        csv_add_text(table, change->id);
        csv_add_number(table, change->before);
        csv_add_number(table, change->after);
        csv_end_line(table);
    }
    return file_write(path, table->str, table->len, error);
}

static char *grade_text(double grade)
{
    return isnan(grade) ? g_strdup("no grade") : g_strdup_printf("%g", grade);
}

char *change_text(const struct change *change)
{
    g_autofree char *before = grade_text(change->before), *after = grade_text(change->after);
    return g_strdup_printf("%s: from %s to %s%s", change->name, before, after,
                           change->is_gone ? ", and no longer in the class" : "");
}
