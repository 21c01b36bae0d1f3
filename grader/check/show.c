#include "grader/check/show.h"

#include "grader/render/html.h"
#include "grader/render/page.h"
#include "grader/render/text.h"
#include "grader/support/text.h"

static char *count_of(uint64_t count, const char *noun, const char *plural)
{
    g_autofree char *digits = text_count(count);
    return g_strdup_printf("%s %s%s", digits, noun, count == 1 ? "" : plural);
}

// What stands after PASS or FAIL.
static char *explain_verdict(const struct check_result *result)
{
    const struct diagnosis *diagnosis = &result->diagnosis;
    if (!result->has_run)
        return g_strdup("the program does not compile");
    g_autofree char *tally = terminal_tally(diagnosis);
    if (diagnosis_first_error(diagnosis))
        return g_steal_pointer(&tally);
    if (result->exit_code != 0)
        return g_strdup_printf("the program returned %d; cs344 itself found %s", result->exit_code,
                               tally);
    if (result->launches == 0)
        return g_strdup_printf("%s, but no kernel was launched", tally);
    g_autofree char *launches = count_of(result->launches, "launch", "es");
    g_autofree char *work = count_of(result->warp_instructions, "warp instruction", "s");
    return diagnosis->was_simulated
               ? g_strdup_printf("%s in %s (%s)", tally, launches, work)
               : g_strdup_printf("%s in %s. Only the simulator looks for races", tally, launches);
}

void check_print(FILE *stream, const struct check_result *result, bool shows_all)
{
    const struct diagnosis *diagnosis = &result->diagnosis;
    if (shows_all)
        terminal_compiler_output(stream, diagnosis);
    terminal_heading(stream, "check", diagnosis);
    if (diagnosis->findings->len > 0)
        fputc('\n', stream);
    terminal_findings(stream, diagnosis, shows_all || result->was_interrupted);
    terminal_compiler_warnings(stream, diagnosis);
    terminal_verdict(stream, diagnosis, "CHECKED");
    g_autofree char *explanation = explain_verdict(result);
    fprintf(stream, ": %s.\n", diagnosis->error ? diagnosis->error : explanation);
}

static json_t *program_to_json(const struct check_result *result)
{
    g_autofree char *out = printed_text(&result->out), *err = printed_text(&result->err);
    return json_pack("{so so* ss ss}", "exit_code",
                     result->has_run ? json_integer(result->exit_code) : json_null(), "signal",
                     result->signal ? json_integer(result->signal) : NULL, "stdout", out, "stderr",
                     err);
}

json_t *check_to_json(const struct check_result *result)
{
    json_t *object = diagnosis_to_json(&result->diagnosis);
    json_object_update_new(object, json_pack("{sI sI so}", "warp_instructions",
                                             (json_int_t)result->warp_instructions, "launches",
                                             (json_int_t)result->launches, "program",
                                             program_to_json(result)));
    return object;
}

static void add_printed(GString *page, const char *title, const struct printed *printed)
{
    g_autofree char *text = printed_text(printed);
    g_autofree char *printable = text_printable(text);
    html_add_printed(page, title, printable, true);
}

char *check_to_html(const struct check_result *result)
{
    const struct diagnosis *diagnosis = &result->diagnosis;
    g_autofree char *title = g_strconcat("check: ", diagnosis->file, NULL);
    g_autofree char *explanation = explain_verdict(result);
    GString *page = page_start(title);
    struct listing listing = listing_new(diagnosis);
    html_add_header(page, diagnosis,
                    &(struct page_header){"check", "a whole program", "checked", explanation});
    html_add_findings(page, &listing);

    g_autoptr(GString) logs = g_string_new(NULL);
    add_printed(logs, "Output", &result->out);
    add_printed(logs, "Standard error", &result->err);
    html_add_printed(logs, "nvcc", diagnosis->compiler_output, !result->has_run);
    if (logs->len > 0)
        g_string_append_printf(page, "<h2 id=\"printed\">What was printed</h2>\n%s", logs->str);
    listing_add_files(page, &listing);
    html_add_footer(page, diagnosis, "Checked");
    listing_clear(&listing);
    return page_finish(page);
}

char *check_progress_words(const struct progress_record *progress)
{
    g_autofree char *launch = text_count(progress->launches);
    g_autofree char *kernel = text_printable(progress->kernel);
    g_autofree char *done = text_count(progress->blocks_done);
    g_autofree char *blocks = count_of(progress->blocks, "block", "s");
    g_autofree char *work = text_count(progress->warp_instructions);
    return g_strdup_printf("launch %s, of %s: %s of %s; %s warp instructions so far", launch,
                           kernel, done, blocks, work);
}
