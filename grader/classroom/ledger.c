// Each file is replaced in one step. A student's receipt is removed before their reports are
// written and written after them, so a receipt vouches for both, wherever a run was killed.
#include "grader/classroom/ledger.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "grader/classroom/folder.h"
#include "grader/classroom/key.h"
#include "grader/classroom/speed.h"
#include "grader/report/html.h"
#include "grader/report/json.h"
#include "grader/sets/files.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

#define UNFINISHED " unfinished"
#define BANNER_START "<section id=\"student\">"
#define BANNER_END "</section>\n"

char *row_report(const struct row *row)
{
    return g_strconcat("reports/", row->student->slug, ".html", NULL);
}

const char *row_text(const struct row *row, const char *field)
{
    const char *text = json_string_value(json_object_get(row->result, field));
    return text ? text : "";
}

const char *row_first_finding(const struct row *row, const char *field)
{
    const json_t *first = json_array_get(json_object_get(row->result, "findings"), 0);
    bool is_error = g_strcmp0(json_string_value(json_object_get(first, "severity")), "error") == 0;
    const char *text = is_error ? json_string_value(json_object_get(first, field)) : NULL;
    return text ? text : "";
}

bool row_has_score(const struct row *row)
{
    return !g_str_equal(row_text(row, "verdict"), verdict_name(VERDICT_ERROR));
}

static char *student_path(const struct ledger *ledger, const char *folder, const struct row *row,
                          const char *ending)
{
    return g_strconcat(ledger->options->output, "/", folder, "/", row->student->slug, ending, NULL);
}

static void digest_solution(const struct problem_set *set, GChecksum *checksum)
{
    g_autofree char *path = set_solution_file(set, "solution.cu");
    struct source *source = set_read_source(set, path, NULL, NULL);
    if (source)
        g_checksum_update(checksum, (guchar *)source->digest, -1);
    g_clear_pointer(&source, source_unref);
}

static char *digest_rules(const struct class_options *options, const struct lab *lab)
{
    const struct grade_options *grading = &options->grading;
    g_autofree char *settings = key_describe(grading);
    g_autofree char *rules =
        g_strdup_printf("%s %d %s", lab->toolkit.version, options->goes_without_sandbox, settings);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    set_digest(grading->set, checksum);
    if (speed_is_estimated(&grading->speed))
        digest_solution(grading->set, checksum);
    g_autofree char *simulator = path_of_library("libcs344_simulator.a");
    g_checksum_update(checksum, (guchar *)rules, -1);
    file_digest("/proc/self/exe", checksum);
    file_digest(simulator, checksum);
    return g_strdup(g_checksum_get_string(checksum));
}

static bool write_json(const char *path, const json_t *value, GError **error)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    return file_write(path, line, strlen(line), error);
}

// What a killed run was in the middle of writing.
static void remove_drafts(const char *output, const char *name)
{
    g_autofree char *folder = g_build_filename(output, name, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    const char *pattern = *name ? "\\.(json|html)\\.[0-9A-Z]{6}$"
                                : "^((grades|canvas|moodle|changes)\\.csv|\\w+-feedback\\.zip|"
                                  "index\\.html)\\.[0-9A-Z]{6}$";
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, entry, NULL);
        if (g_regex_match_simple(pattern, entry, TEXT_BYTES, 0))
            unlink(path);
    }
}

bool ledger_open(struct ledger *ledger, const struct class_options *options, const struct lab *lab,
                 GError **error)
{
    *ledger = (struct ledger){.options = options, .lock = -1};
    g_autofree char *state = g_build_filename(options->output, STATE_FOLDER, NULL);
    g_autofree char *path = g_build_filename(state, "lock", NULL);
    g_mkdir_with_parents(state, 0777);
    ledger->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (ledger->lock < 0)
        return fail(error, EXIT_CANNOT_GRADE, "cannot write %s: %s", path, g_strerror(errno));
    // Some network file systems have no locks, and give another error.
    if (flock(ledger->lock, LOCK_NB | (options->shard_count ? LOCK_SH : LOCK_EX)) != 0 &&
        errno == EWOULDBLOCK)
        return fail(error, EXIT_CANNOT_GRADE, "another 'cs344 class' is writing to %s.",
                    options->output);
    if (!options->shard_count) {
        remove_drafts(options->output, "");
        remove_drafts(options->output, "reports");
    }
    ledger->rules = digest_rules(options, lab);
    return true;
}

void ledger_close(struct ledger *ledger)
{
    if (ledger->options && ledger->lock >= 0)
        close(ledger->lock);
    g_free(ledger->rules);
}

// Without its banner, whose place is returned in `top`. Empty if it cannot be read.
static GString *read_page(const char *path, size_t *top)
{
    g_autofree char *text = NULL;
    size_t bytes = 0;
    g_file_get_contents(path, &text, &bytes, NULL);
    GString *page = g_string_new_len(text, (gssize)bytes);
    const char *body = strstr(page->str, "<body>\n");
    *top = body ? (size_t)(body - page->str) + strlen("<body>\n") : 0;
    const char *start = page->str + *top;
    const char *end = g_str_has_prefix(start, BANNER_START) ? strstr(start, BANNER_END) : NULL;
    return end ? g_string_erase(page, (gssize)*top, end + strlen(BANNER_END) - start) : page;
}

// Both reports are part of it, so that one which is missing, edited or cut short is made again.
static char *make_receipt(const struct row *row, const char *report_path, const char *page_path)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (guchar *)row->fingerprint, -1);
    file_digest(report_path, checksum);
    size_t top;
    g_autoptr(GString) page = read_page(page_path, &top);
    g_checksum_update(checksum, (guchar *)page->str, (gssize)page->len);
    return g_strdup(g_checksum_get_string(checksum));
}

void ledger_recall(const struct ledger *ledger, struct row *row)
{
    if (!row->choice.file)
        return;
    row->fingerprint =
        g_strjoin(" ", ledger->rules, row->choice.source->digest, row->choice.file, NULL);
    g_autofree char *receipt_path = student_path(ledger, STATE_FOLDER, row, ".receipt");
    g_autofree char *report_path = student_path(ledger, "reports", row, ".json");
    g_autofree char *page_path = student_path(ledger, "reports", row, ".html");
    g_autofree char *expected = make_receipt(row, report_path, page_path);
    g_autofree char *receipt = NULL;
    if (!g_file_get_contents(receipt_path, &receipt, NULL, NULL) ||
        !g_str_has_prefix(receipt, expected))
        return;
    row->result = json_load_file(report_path, 0, NULL);
    row->is_unfinished = g_str_has_suffix(receipt, UNFINISHED);
}

bool ledger_record(const struct ledger *ledger, struct row *row, const struct result *result,
                   bool is_final, GError **error)
{
    g_autofree char *receipt_path = student_path(ledger, STATE_FOLDER, row, ".receipt");
    g_autofree char *report_path = student_path(ledger, "reports", row, ".json");
    g_autofree char *page_path = student_path(ledger, "reports", row, ".html");
    g_autofree char *page = html_report(result);
    row->result = result_to_json(result);
    unlink(receipt_path);
    if (!file_write(page_path, page, strlen(page), error) ||
        !write_json(report_path, row->result, error))
        return false;
    g_autofree char *digest = row->fingerprint ? make_receipt(row, report_path, page_path) : NULL;
    g_autofree char *receipt = g_strconcat(digest, is_final ? "" : UNFINISHED, NULL);
    return !receipt || file_write(receipt_path, receipt, strlen(receipt), error);
}

GBytes *ledger_complete_page(const struct ledger *ledger, const struct row *row, const char *banner,
                             GError **error)
{
    g_autofree char *path = student_path(ledger, "reports", row, ".html");
    g_autofree char *section = g_strconcat(BANNER_START, banner, BANNER_END, NULL);
    size_t top;
    g_autoptr(GString) page = read_page(path, &top);
    g_string_insert(page, (gssize)top, section);
    return file_write(path, page->str, page->len, error)
               ? g_string_free_to_bytes(g_steal_pointer(&page))
               : NULL;
}

// A file that the instructor has put among them has no JSON report beside it.
void ledger_remove_others(const struct ledger *ledger, const GArray *rows)
{
    g_autoptr(GHashTable) present = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < rows->len; i++)
        g_hash_table_add(present, g_array_index(rows, struct row, i).student->slug);
    g_autofree char *folder = g_build_filename(ledger->options->output, "reports", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        g_autofree char *slug = text_capture("^(.+)\\.json$", entry);
        if (!slug || g_hash_table_contains(present, slug))
            continue;
        struct row gone = {.student = &(struct student){.slug = slug}};
        g_autofree char *report = student_path(ledger, "reports", &gone, ".json");
        g_autofree char *page = student_path(ledger, "reports", &gone, ".html");
        g_autofree char *receipt = student_path(ledger, STATE_FOLDER, &gone, ".receipt");
        json_auto_t *result = json_load_file(report, 0, NULL);
        if (!json_object_get(result, "verdict"))
            continue;
        unlink(receipt);
        unlink(page);
        unlink(report);
    }
}
