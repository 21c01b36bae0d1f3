// Finds each student of a download on the rosters. An ID or a login is certain, and a name is a
// guess.
#include <string.h>

#include "grader/classroom/students.h"

static const char *const TITLES[] = {"Canvas", "Moodle"};

// `starts` gets the offset of each word.
static GString *letters_of(const char *name, GArray *starts)
{
    g_autofree char *folded = g_utf8_casefold(name, -1);
    g_autofree char *apart = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    GString *letters = g_string_new(NULL);
    g_array_append_val(starts, letters->len);
    for (const char *at = apart; *at; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(letters, g_utf8_get_char(at));
        else if (!g_unichar_ismark(g_utf8_get_char(at)))
            g_array_append_val(starts, letters->len);
    return letters;
}

// "Jane Doe" read from its second word on is "doejane".
static bool is_rotation(const GString *name, const GArray *starts, const GString *other)
{
    for (unsigned i = 0; i < starts->len && name->len > 0 && name->len == other->len; i++) {
        size_t start = g_array_index(starts, size_t, i);
        if (g_str_has_prefix(other->str, name->str + start) &&
            strncmp(other->str + name->len - start, name->str, start) == 0)
            return true;
    }
    return false;
}

bool names_agree(const char *first, const char *second)
{
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(size_t)),
                      other_starts = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GString) one = letters_of(first, starts), other = letters_of(second, other_starts);
    return is_rotation(one, starts, other) || is_rotation(other, other_starts, one);
}

bool name_may_derive(const char *filed, const char *real)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = real; *at; at++)
        g_string_append_len(plain, at, g_ascii_isalnum(*at) != 0);
    return names_agree(filed, real) || names_agree(filed, plain->str) || (!*filed && !plain->len);
}

static bool has_alias(const struct enrolment *enrolment, const char *text)
{
    g_autofree char *lower = g_utf8_strdown(text, -1);
    return g_strv_contains((const char *const *)enrolment->aliases, lower);
}

static enum platform first_enrolled(const struct student *student)
{
    enum platform platform = 0;
    while (platform < PLATFORM_COUNT && !student->enrolled[platform])
        platform++;
    return platform;
}

const char *student_id(const struct student *student)
{
    enum platform platform = first_enrolled(student);
    return *student->id || platform == PLATFORM_NONE ? student->id
                                                     : student->enrolled[platform]->id;
}

enum platform student_platform(const struct student *student)
{
    return *student->id           ? student->platform
           : *student_id(student) ? first_enrolled(student)
                                  : PLATFORM_NONE;
}

const char *student_login(const struct student *student)
{
    enum platform platform = first_enrolled(student);
    return platform == PLATFORM_NONE ? "" : student->enrolled[platform]->login;
}

bool student_answers_to(const struct student *student, const char *text)
{
    bool answers = g_str_equal(text, student->id) || names_agree(text, student->name) ||
                   names_agree(text, student->filed_as);
    for (int i = 0; i < PLATFORM_COUNT; i++)
        answers |= student->enrolled[i] && (g_str_equal(text, student->enrolled[i]->id) ||
                                            has_alias(student->enrolled[i], text));
    return answers;
}

enum evidence { BY_ID, BY_ALIAS, BY_NAME, EVIDENCE_COUNT };

static bool fits(const struct student *student, const struct roster *roster,
                 const struct enrolment *enrolment, enum evidence evidence)
{
    if (student->platform == roster->platform)
        return evidence == BY_ID && g_str_equal(student->id, enrolment->id);
    if (evidence != BY_ALIAS)
        return evidence == BY_NAME && names_agree(student->name, enrolment->name);
    const struct enrolment *other = student->enrolled[!roster->platform];
    bool shares_alias =
        has_alias(enrolment, student->filed_as) || g_str_equal(student->filed_as, enrolment->id);
    for (char **alias = other ? other->aliases : NULL; alias && *alias; alias++)
        shares_alias |= has_alias(enrolment, *alias);
    return shares_alias;
}

struct matching {
    GPtrArray *students;
    const struct roster *roster;
    GHashTable *taken; // enrolments
};

// NULL unless exactly one is left that fits.
static const struct enrolment *find_only(const struct matching *matching,
                                         const struct student *student, enum evidence evidence)
{
    const GArray *all = matching->roster->enrolments;
    const struct enrolment *found = NULL;
    for (unsigned i = 0; i < all->len; i++) {
        const struct enrolment *one = &g_array_index(all, struct enrolment, i);
        if (g_hash_table_contains(matching->taken, one) ||
            !fits(student, matching->roster, one, evidence))
            continue;
        if (found)
            return NULL;
        found = one;
    }
    return found;
}

static bool has_rival(const struct matching *matching, const struct student *student,
                      const struct enrolment *enrolment, enum evidence evidence)
{
    for (unsigned i = 0; evidence != BY_ID && i < matching->students->len; i++) {
        const struct student *other = matching->students->pdata[i];
        if (other != student && !other->enrolled[matching->roster->platform] &&
            fits(other, matching->roster, enrolment, evidence))
            return true;
    }
    return false;
}

static void join(struct student *student, enum platform platform, const struct enrolment *enrolment,
                 enum evidence evidence)
{
    bool is_first = !student->enrolled[!platform];
    student->enrolled[platform] = enrolment;
    if (evidence == BY_NAME && *student->filed_as)
        g_ptr_array_add(student->guesses,
                        g_strdup_printf("'%s' was taken for %s, ID %s in %s, by the name alone.",
                                        student->name, enrolment->name, enrolment->id,
                                        TITLES[platform]));
    if (evidence == BY_ID && platform == PLATFORM_CANVAS &&
        !name_may_derive(student->filed_as, enrolment->name)) {
        student->may_be_group = true;
        g_ptr_array_add(
            student->guesses,
            g_strdup_printf("The work is filed as '%s', with the ID of %s. If that is a "
                            "group, its other members have no grade here.",
                            student->filed_as, enrolment->name));
    }
    if (!is_first || !*enrolment->name)
        return;
    g_free(student->name);
    student->name = g_strdup(enrolment->name);
}

static bool match(GPtrArray *students, const struct roster *roster, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    struct matching matching = {students, roster, taken};
    for (enum evidence evidence = 0; evidence < EVIDENCE_COUNT; evidence++) {
        for (unsigned i = 0; i < students->len; i++) {
            struct student *student = students->pdata[i];
            const struct enrolment *found = student->enrolled[roster->platform]
                                                ? NULL
                                                : find_only(&matching, student, evidence);
            if (!found || has_rival(&matching, student, found, evidence))
                continue;
            g_hash_table_add(taken, (void *)found);
            join(student, roster->platform, found, evidence);
        }
    }
    if (g_hash_table_size(taken) == 0)
        return fail(error, EXIT_USAGE,
                    "nobody in the download is on the roster %s. Is it that of another %s, or the "
                    "grading anonymous?",
                    roster->path, roster->platform == PLATFORM_MOODLE ? "assignment" : "course");
    for (unsigned i = 0; i < roster->enrolments->len; i++) {
        const struct enrolment *one = &g_array_index(roster->enrolments, struct enrolment, i);
        if (g_hash_table_contains(taken, one))
            continue;
        struct student *absent = student_new(one->name, one->id, roster->platform);
        absent->enrolled[roster->platform] = one;
        *absent->filed_as = '\0';
        g_ptr_array_add(students, absent);
    }
    return true;
}

bool students_enrol(GPtrArray *students, struct roster *const rosters[PLATFORM_COUNT],
                    GError **error)
{
    // The download's own platform comes first, since its IDs are certain.
    enum platform first = ((struct student *)students->pdata[0])->platform == PLATFORM_MOODLE;
    for (unsigned i = 0; i < PLATFORM_COUNT; i++) {
        const struct roster *roster = rosters[(first + i) % PLATFORM_COUNT];
        if (roster && !match(students, roster, error))
            return false;
    }
    return true;
}
