#include "grader/report/json.h"
#include "grader/report/terminal.h"
#include "grader/sets/files.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"
#include "grader/verify/verify.h"

static const char *const check_names[CHECK_COUNT] = {"solution", "skeleton", "budget", "lesson",
                                                     "mistakes"};

static char *solution_name(const struct problem_set *set)
{
    g_autofree char *path = set_solution_file(set, "solution.cu");
    g_autofree char *shown = path_for_display(path);
    return text_printable(shown);
}

static void print_survivors(FILE *stream, const struct verification *verification)
{
    g_autofree char *solution = solution_name(verification->set);
    if (verification->survivors->len > 0)
        fputs("These mistakes pass. Add a case for each that can change a result:\n", stream);
    for (unsigned i = 0; i < verification->survivors->len; i++) {
        const struct survivor *one = &g_array_index(verification->survivors, struct survivor, i);
        fprintf(stream, "  %s:%u: %s\n%s", solution, one->line, one->change,
                i + 1 == verification->survivors->len ? "\n" : "");
    }
}

void verification_print(FILE *stream, const struct verification *verification)
{
    static const char *const words[] = {"skipped", "passed", "look", "failed"};
    struct style style = style_for(stream);
    const char *const colours[] = {style.faint, style.green, style.yellow, style.red};
    fprintf(stream, "%s%s: %s%s\n", style.bold, verification->set->name, verification->set->title,
            style.plain);
    for (enum check check = 0; check < CHECK_COUNT; check++) {
        enum check_status status = verification->checks[check].status;
        if (status != CHECK_SKIPPED)
            fprintf(stream, "  %-8s  %s%-6s%s  %s\n", check_names[check], colours[status],
                    words[status], style.plain, verification->checks[check].summary);
    }
    fputc('\n', stream);
    if (verification->evidence)
        terminal_findings(stream, &verification->evidence->diagnosis, false);
    print_survivors(stream, verification);
    bool is_sound = verification_is_sound(verification);
    fprintf(stream, "%s%s%s\n", is_sound ? style.green : style.red,
            is_sound ? "The set is sound." : "The set is not sound.", style.plain);
}

json_t *verification_to_json(const struct verification *verification)
{
    static const char *const words[] = {"skipped", "pass", "warning", "fail"};
    json_t *checks = json_object(), *survivors = json_array();
    for (enum check check = 0; check < CHECK_COUNT; check++)
        json_object_set_new(checks, check_names[check],
                            json_pack("{ss ss*}", "status",
                                      words[verification->checks[check].status], "summary",
                                      verification->checks[check].summary));
    g_autofree char *solution = solution_name(verification->set);
    for (unsigned i = 0; i < verification->survivors->len; i++) {
        const struct survivor *one = &g_array_index(verification->survivors, struct survivor, i);
        json_array_append_new(survivors, json_pack("{ss si ss}", "file", solution, "line",
                                                   (int)one->line, "change", one->change));
    }
    return json_pack("{si ss sb so si si so so*}", "format", 1, "set", verification->set->name,
                     "sound", verification_is_sound(verification), "checks", checks, "planted",
                     (int)verification->planted, "caught", (int)verification->caught, "survivors",
                     survivors, "evidence",
                     verification->evidence ? result_to_json(verification->evidence) : NULL);
}
