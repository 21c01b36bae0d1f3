#include "grader/similarity/overview.h"

#include <math.h>

#include "grader/render/page.h"
#include "grader/similarity/side_by_side.h"

// A group of at least this many, and a quarter of the class, may have had a common source.
enum { LARGE_GROUP = 5 };

struct overview {
    const struct problem_set *set;
    unsigned student_count;
    GString *page;
    GHashTable *pages;
    GHashTable *chosen; // the pairs that get a page
    GHashTable *names;  // how many works have each name
};

static const char *plural(unsigned count)
{
    return count == 1 ? "" : "s";
}

// The lists take turns, so that one large ring leaves pages for the other groups.
static GHashTable *choose_pairs(const struct matches *matches)
{
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    for (unsigned turn = 0; turn < MAX_PAIR_PAGES; turn++) {
        for (unsigned i = 0; i <= matches->groups->len; i++) {
            const GPtrArray *pairs =
                i == 0 ? matches->publics
                       : g_array_index(matches->groups, struct group, i - 1).pairs;
            if (turn < pairs->len && g_hash_table_size(chosen) < MAX_PAIR_PAGES)
                g_hash_table_add(chosen, pairs->pdata[turn]);
        }
    }
    return chosen;
}

static void add_name(const struct overview *overview, const struct work *work)
{
    page_add(overview->page, "%s", work->name);
    if (GPOINTER_TO_UINT(g_hash_table_lookup(overview->names, work->name)) > 1)
        page_add(overview->page, " <span class=\"faint\">%s</span>", work->slug);
}

static void add_row(const struct overview *overview, const struct pair *pair)
{
    GString *page = overview->page;
    g_string_append(page, "<tr>");
    for (unsigned side = 0; side < 2; side++) {
        g_string_append(page, "<td>");
        add_name(overview, pair->works[side]);
        page_add(page, "</td><td class=\"number\">%.0f%%</td>", floor(100 * pair->marked[side]));
    }
    page_add(page, "<td>%s</td><td class=\"number\">%.0f</td><td>", likeness_words(pair->likeness),
             pair->evidence);
    if (g_hash_table_contains(overview->chosen, pair)) {
        char *name = g_strdup_printf("pair-%u.html", g_hash_table_size(overview->pages) + 1);
        g_hash_table_insert(overview->pages, name, side_by_side_page(overview->set, pair));
        page_add(page, "<a href=\"%s\">side by side</a>", name);
    }
    g_string_append(page, "</td></tr>\n");
}

static void start_table(GString *page, const char *first_heading)
{
    page_add(page,
             "<div class=\"card scrolls\"><table>\n<tr><th>%s</th><th class=\"number\">Matched</th>"
             "<th>Student</th><th class=\"number\">Matched</th><th>Alike in</th>"
             "<th class=\"number\">Weight</th><th></th></tr>\n",
             first_heading);
}

static void add_table(const struct overview *overview, const char *heading, const GPtrArray *pairs)
{
    start_table(overview->page, heading);
    for (unsigned i = 0; i < pairs->len; i++)
        add_row(overview, pairs->pdata[i]);
    g_string_append(overview->page, "</table></div>\n");
}

static unsigned count_like_public(const struct group *group, const GPtrArray *publics)
{
    g_autoptr(GHashTable) members = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < group->pairs->len; i++)
        for (unsigned side = 0; side < 2; side++)
            g_hash_table_add(members, (void *)((struct pair *)group->pairs->pdata[i])->works[side]);
    unsigned count = 0;
    for (unsigned i = 0; i < publics->len; i++)
        count += g_hash_table_contains(members, ((struct pair *)publics->pdata[i])->works[1]);
    return count;
}

static void add_group(const struct overview *overview, const struct group *group,
                      const GPtrArray *publics)
{
    GString *page = overview->page;
    page_add(page, "<p><b>A group of %u.</b>", group->size);
    if (group->size > 2)
        g_string_append(page, " Only the closest pairs that connect it are listed.");
    unsigned like_public = count_like_public(group, publics);
    if (like_public > 0)
        page_add(page, " %u of them %s also like a public file, which may be all that they share.",
                 like_public, like_public == 1 ? "is" : "are");
    else if (group->size >= LARGE_GROUP && 4 * group->size >= overview->student_count)
        g_string_append(page, " With so many, look for a common source, such as a lecture.");
    g_string_append(page, "</p>\n");
    add_table(overview, "Student", group->pairs);
}

// Plain pairs share one table. A group that needs a word of explanation has its own.
static void add_groups(const struct overview *overview, const struct matches *matches)
{
    g_string_append(overview->page, "<h2 id=\"pairs\">Like each other</h2>\n");
    if (matches->groups->len == 0)
        g_string_append(overview->page, "<p>No two are alike enough to list.</p>\n");
    g_autoptr(GPtrArray) plain = g_ptr_array_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (unsigned i = 0; i < matches->groups->len; i++) {
        struct group *group = &g_array_index(matches->groups, struct group, i);
        if (group->size == 2 && count_like_public(group, matches->publics) == 0)
            g_ptr_array_add(plain, group->pairs->pdata[0]);
        else
            g_ptr_array_add(others, group);
    }
    if (plain->len > 0)
        add_table(overview, "Student", plain);
    for (unsigned i = 0; i < others->len; i++)
        add_group(overview, others->pdata[i], matches->publics);
}

static void add_publics(const struct overview *overview, const GPtrArray *publics, unsigned files)
{
    g_string_append(overview->page, "<h2 id=\"public\">Like a public file</h2>\n");
    if (files == 0)
        g_string_append(overview->page, "<p>There are no public files to compare with.</p>\n");
    else if (publics->len == 0)
        page_add(overview->page, "<p>None is like the set's %u public file%s.</p>\n", files,
                 plural(files));
    else
        add_table(overview, "File", publics);
}

static void add_limits(const struct overview *overview, const GPtrArray *works, unsigned pair_count)
{
    GString *page = overview->page;
    g_string_append(page, "<footer>\n");
    if (pair_count > 0)
        g_string_append(page, "<p><b>Matched</b> is the part of a file, beyond what the students "
                              "were given, that the other has too. <b>Weight</b> counts the "
                              "matched tokens, less those that textbooks or many in this class "
                              "have.</p>\n");
    if (pair_count > MAX_PAIR_PAGES)
        page_add(page, "<p>Only %d pairs have a page: the closest of each group.</p>\n",
                 MAX_PAIR_PAGES);
    for (unsigned i = 0; i < works->len; i++) {
        if (((const struct work *)works->pdata[i])->is_cut) {
            g_string_append(page, "<p>");
            add_name(overview, works->pdata[i]);
            g_string_append(page, ": the code is so long that only its start was compared.</p>\n");
        }
    }
    g_string_append(page,
                    "<p>Short answers are often the same by chance, so they are listed only "
                    "if their comments agree too. An answer that was rewritten, or that comes "
                    "from outside this class, is not found.</p>\n</footer>\n");
}

GHashTable *overview_pages(const struct problem_set *set, const GPtrArray *works,
                           const struct matches *matches, bool has_idioms)
{
    g_autofree char *title = g_strdup_printf("%s: submissions that are alike", set->name);
    g_autoptr(GHashTable) chosen = choose_pairs(matches);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    struct overview overview = {set,
                                0,
                                page_start(title),
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                chosen,
                                names};
    for (unsigned i = 0; i < works->len; i++) {
        const struct work *work = works->pdata[i];
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(names, work->name));
        g_hash_table_insert(names, work->name, GUINT_TO_POINTER(count + 1));
        overview.student_count += !work->is_public;
    }
    unsigned pair_count = matches->publics->len;
    for (unsigned i = 0; i < matches->groups->len; i++)
        pair_count += g_array_index(matches->groups, struct group, i).pairs->len;

    page_add(overview.page,
             "<header><div><h1>%s</h1>\n<p class=\"faint\">%u submission%s compared</p></div>"
             "</header>\n<p>This is evidence for you to judge, and changes no grade. Files can be "
             "alike through work in a team, a lecture, a tutor, a code assistant or chance. Read "
             "both before you conclude anything.</p>\n",
             title, overview.student_count, plural(overview.student_count));
    if (!has_idioms)
        page_add_sentence(overview.page,
                          "This copy of the course has no `reference/idioms.cuh`, so "
                          "textbook code counts as a student's own, and more pairs "
                          "are listed than should be.");
    add_groups(&overview, matches);
    add_publics(&overview, matches->publics, works->len - overview.student_count);
    add_limits(&overview, works, pair_count);
    g_hash_table_insert(overview.pages, g_strdup("index.html"), page_finish(overview.page));
    return overview.pages;
}
