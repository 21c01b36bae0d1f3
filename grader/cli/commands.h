// The commands, in the order in which --help lists them. COMMAND(x) names the
// `const struct command x_command` that x.c defines.

COMMAND(list)
COMMAND(start)
COMMAND(grade)
COMMAND(check)
COMMAND(debug)
COMMAND(run)
COMMAND(watch)
COMMAND(hint)
COMMAND(doctor)
COMMAND(profile)
COMMAND(bench)
COMMAND(new)
COMMAND(verify)
COMMAND(class)
COMMAND(export)
COMMAND(autograde)
