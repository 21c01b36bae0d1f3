#include "grader/compile/lambdas.h"

#include "grader/support/text.h"

// The language itself needs the library for these. An error quotes its line of code.
#define NEEDS_LIBRARY "\\b(std|typeid|new|initializer_list)\\b"

bool lambda_option_may_help(const struct builder *builder, bool may_use_std)
{
    const char *log = builder->build->log;
    if (builder->has_succeeded || log_shows_broken_limit(log))
        return false;
    return may_use_std ||
           g_regex_match_simple("lambda|" NEEDS_LIBRARY, log, TEXT_BYTES | G_REGEX_CASELESS, 0);
}
