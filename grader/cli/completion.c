// Answers the shell's Tab key: completion.bash calls `cs344 --complete WORD...`. Where this offers
// nothing, the shell offers file names.
#include <string.h>

#include "grader/cli/help.h"
#include "grader/sets/registry.h"

static void offer(const char *candidate, const char *typed)
{
    if (g_str_has_prefix(candidate, typed))
        puts(candidate);
}

// In a description such as "auto|sim|gpu" or "handout SET", these are meant to be typed as they
// are.
static void offer_lower_case_words(const char *description, const char *typed)
{
    g_auto(GStrv) words = g_strsplit_set(description, " |[]", -1);
    for (char **word = words; *word; word++) {
        if (g_ascii_islower(**word) && !strchr(*word, '.'))
            offer(*word, typed);
    }
}

// The option that `word` names, if it takes a value.
static const struct command_option *option_with_value(const struct command *command,
                                                      const char *word)
{
    for (const struct command_option *option = command->options; option && option->name; option++) {
        if (option->value && g_str_has_prefix(word, "--") && g_str_equal(word + 2, option->name))
            return option;
    }
    return NULL;
}

static void offer_options(const struct command *command, const char *typed)
{
    for (const struct command_option *option = command->options; option && option->name; option++) {
        g_autofree char *spelling = g_strconcat("--", option->name, NULL);
        offer(spelling, typed);
    }
    offer("--help", typed);
}

static void offer_operands(const struct command *command, unsigned position, bool has_set,
                           const char *typed)
{
    if (position == 0 && g_ascii_islower(*command->operands)) {
        offer_lower_case_words(command->operands, typed);
    } else if (strstr(command->operands, has_set ? "SET..." : "SET")) {
        for (const struct problem_set *const *set = course_sets(NULL); set && *set; set++)
            offer((*set)->name, typed);
    }
}

static void complete_arguments(const struct command *command, char **words)
{
    const struct problem_set *set = NULL;
    const struct command_option *awaited = NULL;
    unsigned position = 0;
    for (; words[1]; words++) {
        if (!awaited && **words != '-') {
            position++;
            set = set ? set : set_find(*words, NULL);
        }
        awaited = option_with_value(command, *words);
    }

    const char *typed = *words;
    if (awaited && set && g_str_equal(awaited->name, "case")) {
        for (const struct test_case *test_case = set->cases; test_case->name; test_case++)
            offer(test_case->name, typed);
    } else if (awaited) {
        offer_lower_case_words(awaited->value, typed);
    } else if (*typed == '-') {
        offer_options(command, typed);
    } else {
        offer_operands(command, position, set != NULL, typed);
    }
}

void help_complete(char **words)
{
    for (const struct command *const *command = commands; *words && *command; command++) {
        if (!words[1])
            offer((*command)->name, *words);
        else if (g_str_equal(*words, (*command)->name))
            complete_arguments(*command, words + 1);
    }
}
