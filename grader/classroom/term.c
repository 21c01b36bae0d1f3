// A term's table and page are made from the grades.csv of each set in its folder, so they include
// the sets of earlier runs. They are not for importing: a student who lacks one grade would have an
// empty cell.
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "grader/classroom/folder.h"
#include "grader/classroom/gradebook.h"
#include "grader/render/page.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

struct member {
    const char *name, *id, *login;
    bool has_lasting_id;          // Moodle gives another in each assignment
    const struct csv_row *rows[]; // in each set, or NULL
};

struct term {
    GPtrArray *sets;    // their names
    GPtrArray *tables;  // one for each
    GPtrArray *members; // by name
};

static int compare_names(const void *first, const void *second)
{
    return g_ascii_strcasecmp(*(char *const *)first, *(char *const *)second);
}

static int compare_members(const void *first, const void *second)
{
    return compare_names(&(*(struct member *const *)first)->name,
                         &(*(struct member *const *)second)->name);
}

static void read_sets(struct term *term, const char *folder)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    for (unsigned i = 0; i < names->len; i++) {
        g_autofree char *inner = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *copy = folder_pristine_path(inner, "grades.csv");
        g_autoptr(GArray) table =
            g_file_test(copy, G_FILE_TEST_EXISTS) ? grades_last_written(inner) : NULL;
        if (!table || table->len == 0)
            continue;
        g_ptr_array_add(term->sets, text_printable(names->pdata[i]));
        g_ptr_array_add(term->tables, g_steal_pointer(&table));
    }
}

static const char *cell(const struct term *term, unsigned set, const struct csv_row *row,
                        const char *name)
{
    return csv_cell(row,
                    csv_column((struct csv_row *)((GArray *)term->tables->pdata[set])->data, name));
}

// By a login or an ID; or else by a name that nobody shares, if neither of those speaks against it.
static struct member *find_member(const struct term *term, unsigned set,
                                  const struct member *wanted)
{
    struct member *namesake = NULL;
    unsigned namesakes = 0;
    for (unsigned i = 0; i < term->members->len; i++) {
        struct member *member = term->members->pdata[i];
        bool have_logins = *member->login && *wanted->login;
        bool have_ids = member->has_lasting_id && wanted->has_lasting_id;
        if (!member->rows[set] &&
            (have_ids ? g_str_equal(member->id, wanted->id)
                      : have_logins && g_str_equal(member->login, wanted->login)))
            return member;
        if (!have_ids && !have_logins && g_str_equal(member->name, wanted->name)) {
            namesake = member;
            namesakes++;
        }
    }
    const GArray *table = term->tables->pdata[set];
    for (unsigned i = 1; namesake && i < table->len; i++)
        namesakes += g_str_equal(cell(term, set, (struct csv_row *)table->data + i, "student"),
                                 wanted->name);
    return namesake && namesakes == 2 && !namesake->rows[set] ? namesake : NULL;
}

static void gather_members(struct term *term)
{
    for (unsigned set = 0; set < term->sets->len; set++) {
        const GArray *table = term->tables->pdata[set];
        for (unsigned i = 1; i < table->len; i++) {
            const struct csv_row *row = &g_array_index(table, struct csv_row, i);
            struct member wanted = {
                cell(term, set, row, "student"), cell(term, set, row, "id"),
                cell(term, set, row, "login"),
                g_str_equal(cell(term, set, row, "platform"), platform_name(PLATFORM_CANVAS))};
            struct member *member = find_member(term, set, &wanted);
            if (!member) {
                member = g_malloc0(sizeof *member + term->sets->len * sizeof(struct csv_row *));
                *member = wanted;
                g_ptr_array_add(term->members, member);
            }
            member->rows[set] = row;
        }
    }
    g_ptr_array_sort(term->members, compare_members);
}

static void add_member(const struct term *term, const struct member *member, GString *table,
                       GString *page)
{
    csv_add_text(table, member->name);
    csv_add_text(table, member->id);
    page_add(page, "<tr><td>%s <span class=\"faint\">%s</span></td>", member->name, member->id);
    double total = 0;
    for (unsigned set = 0; set < term->sets->len; set++) {
        const char *score = cell(term, set, member->rows[set], "score");
        g_autofree char *path = g_build_filename(
            term->sets->pdata[set], cell(term, set, member->rows[set], "report"), NULL);
        g_autofree char *address = g_uri_escape_string(path, "/", FALSE);
        csv_add_text(table, score);
        total += g_ascii_strtod(score, NULL);
        g_string_append(page, "<td class=\"number\">");
        if (member->rows[set])
            page_add(page, "<a href=\"%s\">%s</a>", address, *score ? score : "none");
        g_string_append(page, "</td>");
    }
    csv_add_number(table, total);
    csv_end_line(table);
    page_add(page, "<td class=\"number\">%g</td></tr>\n", total);
}

static bool write_term(const struct term *term, const char *folder, GError **error)
{
    g_autoptr(GString) table = g_string_new("student,id,");
    GString *page = page_start("The term's grades");
    g_string_append(page, "<header><div><h1>The term</h1>\n<p class=\"faint\"><a "
                          "href=\"grades.csv\">grades.csv</a> &middot; Each set's page has what to "
                          "check, and the files to upload.</p></div></header>\n"
                          "<div class=\"card scrolls\"><table>\n<tr><th>Student</th>");
    for (unsigned set = 0; set < term->sets->len; set++) {
        const char *name = term->sets->pdata[set];
        g_autofree char *address = g_uri_escape_string(name, NULL, FALSE);
        csv_add_text(table, name);
        page_add(page, "<th class=\"number\"><a href=\"%s/index.html\">%s</a></th>", address, name);
    }
    g_string_append(table, "total\n");
    g_string_append(page, "<th class=\"number\">Total</th></tr>\n");
    for (unsigned i = 0; i < term->members->len; i++)
        add_member(term, term->members->pdata[i], table, page);
    g_string_append(page, "</table></div>\n");

    g_autofree char *text = page_finish(page), *path = g_build_filename(folder, "index.html", NULL);
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    bool is_written = folder_write_table(folder, "grades.csv", table->str, notices, error) &&
                      file_write(path, text, strlen(text), error);
    if (notices->len > 0)
        printf("Note: the term's %s\n", (char *)notices->pdata[0]);
    return is_written;
}

bool term_publish(const char *folder, GError **error)
{
    // Under Slurm, several sets may end at once.
    g_autofree char *path = g_build_filename(folder, STATE_FOLDER, "lock", NULL);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock >= 0)
        flock(lock, LOCK_EX);
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    struct term term = {sets, tables, members};
    read_sets(&term, folder);
    gather_members(&term);
    bool is_written = write_term(&term, folder, error);
    if (lock >= 0)
        close(lock);
    return is_written;
}
