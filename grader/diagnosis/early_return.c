#include "grader/diagnosis/early_return.h"

#include <string.h>

// The code from the start of a line to the end of the block round it, or of line `last`.
static char *code_from(const struct source_file *file, unsigned first, unsigned last)
{
    const char *start = file->code, *end;
    for (unsigned line = 1; line < first && strchr(start, '\n'); line++)
        start = strchr(start, '\n') + 1;
    int depth = 0;
    unsigned line = first;
    for (end = start; *end; end++) {
        // The line itself may begin by closing a block, as in `} else if`.
        depth += (*end == '{') - (*end == '}' && (depth > 0 || line > first));
        if (depth < 0 || (*end == '\n' && line++ == last))
            break;
    }
    return g_strndup(start, (size_t)(end - start));
}

bool may_be_early_return(const struct finding *finding)
{
    if (finding->locations->len < 2)
        return true;
    const struct location *barrier = finding_location(finding, 0),
                          *branch = finding_location(finding, 1);
    g_autofree char *line = code_from(branch->file, branch->line, branch->line);
    g_autofree char *between =
        code_from(branch->file, branch->line, barrier->file == branch->file ? barrier->line : 0);
    // With no such word on its line, the branch is a macro's, which may hold anything.
    return !g_regex_match_simple("\\b(if|for|while|switch)\\b", line, 0, 0) ||
           g_regex_match_simple("\\breturn\\b", between, 0, 0);
}
