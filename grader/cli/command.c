// Turns the words after a command's name into an invocation.
#include "grader/cli/command.h"

#include <stdio.h>
#include <string.h>

#include "grader/cli/help.h"
#include "grader/support/paths.h"
#include "grader/support/text.h"

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "grader/cli/commands.h"
#undef COMMAND
    NULL};

// Where GLib's parser leaves one option.
struct option_value {
    gboolean flag;
    char **texts;
};

static void option_value_free(void *value)
{
    g_strfreev(((struct option_value *)value)->texts);
    g_free(value);
}

static void add_option(GOptionContext *parser, GHashTable *values,
                       const struct command_option *option)
{
    struct option_value *value = g_new0(struct option_value, 1);
    g_hash_table_insert(values, (char *)option->name, value);
    GOptionEntry entries[2] = {{
        .long_name = option->name,
        .short_name = g_str_equal(option->name, "help") ? 'h' : '\0',
        .arg = option->value ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
        .arg_data = option->value ? (void *)&value->texts : &value->flag,
    }};
    g_option_context_add_main_entries(parser, entries, NULL);
}

GPtrArray *command_option_names(const struct command *command)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const struct command_option *option = command->options; option && option->name; option++)
        g_ptr_array_add(names, g_strconcat("--", option->name, NULL));
    g_ptr_array_add(names, g_strdup("--help"));
    return names;
}

static bool refuse_options(const struct command *command, const GError *problem, GError **error)
{
    g_autofree char *typed = text_capture("(--[^\\s=]+)", problem->message);
    if (problem->code != G_OPTION_ERROR_UNKNOWN_OPTION || !typed)
        return fail(error, EXIT_USAGE, "%s. See '%s %s --help'.", problem->message, program_name(),
                    command->name);

    g_autoptr(GPtrArray) names = command_option_names(command);
    g_autofree char *advice = text_suggest(typed, names);
    return fail(error, EXIT_USAGE, "%s has no option %s. %s", command->name, typed, advice);
}

static bool parse(struct invocation *invocation, char **arguments, GError **error)
{
    static const struct command_option help = {"help", NULL, NULL};
    static const struct command_option operands = {G_OPTION_REMAINING, "", NULL};
    const struct command *command = invocation->command;

    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, FALSE);
    add_option(parser, invocation->values, &help);
    add_option(parser, invocation->values, &operands);
    for (const struct command_option *option = command->options; option && option->name; option++)
        add_option(parser, invocation->values, option);

    // The parser skips the first word, which is the command's name.
    g_auto(GStrv) words = g_strdupv(arguments - 1);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(parser, &words, &problem))
        return refuse_options(command, problem, error);
    invocation->operands = (char **)option_texts(invocation, G_OPTION_REMAINING);
    invocation->operand_count = g_strv_length(invocation->operands);
    return true;
}

// How many words, from the first, are one of the command's own options.
static unsigned own_option_length(const struct command *command, char **words)
{
    if (g_str_equal(*words, "--help") || g_str_equal(*words, "-h"))
        return 1;
    for (const struct command_option *option = command->options; option->name; option++) {
        g_autofree char *spelling = g_strconcat("--", option->name, NULL);
        if (g_str_equal(*words, spelling))
            return option->value && words[1] ? 2 : 1;
        if (g_str_has_prefix(*words, spelling) && (*words)[strlen(spelling)] == '=')
            return 1;
    }
    return 0;
}

// Returns the command's name and its own options, and gives the other words to the program.
static char **split_off_program(struct invocation *invocation, char **words)
{
    g_autoptr(GStrvBuilder) own = g_strv_builder_new(), others = g_strv_builder_new();
    g_strv_builder_add(own, invocation->command->name);
    while (*words && !g_str_equal(*words, "--")) {
        unsigned length = own_option_length(invocation->command, words);
        for (unsigned i = 0; i < MAX(length, 1); i++)
            g_strv_builder_add(length ? own : others, *words++);
    }
    invocation->compiler_words = g_strv_builder_end(others);
    invocation->program_arguments = *words ? words + 1 : words;
    return g_strv_builder_end(own);
}

char **command_other_words(const struct command *command, char **words)
{
    struct invocation invocation = {.command = command};
    g_strfreev(split_off_program(&invocation, words));
    return invocation.compiler_words;
}

// Returns the command's name and its words.
static char **double_dashes(const struct command *command, char **words)
{
    char **doubled = g_strdupv(words - 1);
    for (char **word = doubled + 1;
         command->takes_single_dashes && *word && !g_str_equal(*word, "--");) {
        char *typed = *word;
        char *longer = *word = g_strconcat("-", typed, NULL);
        bool is_own = *typed == '-' && own_option_length(command, word) > 0;
        *word = is_own ? longer : typed;
        g_free(is_own ? typed : longer);
        word += MAX(own_option_length(command, word), 1);
    }
    return doubled;
}

enum exit_code command_run(const struct command *command, char **typed, GError **error)
{
    g_auto(GStrv) words = double_dashes(command, typed);
    char **arguments = words + 1;
    g_autoptr(GHashTable) values =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, option_value_free);
    struct invocation invocation = {.command = command, .values = values};
    bool is_program = command->names_program && command->names_program(arguments);
    g_auto(GStrv) own = is_program ? split_off_program(&invocation, arguments) : NULL;
    G_GNUC_UNUSED g_auto(GStrv) compiler_words = invocation.compiler_words;
    if (!parse(&invocation, own ? own + 1 : arguments, error))
        return EXIT_USAGE;
    if (option_given(&invocation, "help")) {
        help_print_command(command);
        return EXIT_PASSED;
    }
    if ((!is_program && invocation.operand_count < command->min_operands) ||
        invocation.operand_count > command->max_operands) {
        fail(error, EXIT_USAGE, "too %s arguments. Usage: %s %s %s",
             invocation.operand_count < command->min_operands ? "few" : "many", program_name(),
             command->name, command->operands);
        return EXIT_USAGE;
    }
    return command->run(&invocation, error);
}

bool option_given(const struct invocation *invocation, const char *name)
{
    const struct option_value *value = g_hash_table_lookup(invocation->values, name);
    return value && (value->flag || value->texts);
}

bool options_refuse(const struct invocation *invocation, const char *const *names,
                    const char *purpose, GError **error)
{
    for (; *names; names++)
        if (option_given(invocation, *names))
            return fail(error, EXIT_USAGE, "--%s is for %s.", *names, purpose);
    return true;
}

const char *const *option_texts(const struct invocation *invocation, const char *name)
{
    static const char *const none[] = {NULL};
    const struct option_value *value = g_hash_table_lookup(invocation->values, name);
    return value && value->texts ? (const char *const *)value->texts : none;
}

const char *option_text(const struct invocation *invocation, const char *name)
{
    const char *last = NULL;
    for (const char *const *text = option_texts(invocation, name); *text; text++)
        last = *text;
    return last;
}

bool option_number(const struct invocation *invocation, const char *name, uint64_t low,
                   uint64_t high, uint64_t *number, GError **error)
{
    const char *text = option_text(invocation, name);
    guint64 parsed = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, low, high, &parsed, NULL))
        return fail(error, EXIT_USAGE,
                    "--%s takes a whole number from %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT
                    ", not '%s'.",
                    name, low, high, text);
    *number = parsed;
    return true;
}
