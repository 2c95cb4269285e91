# Fills fish.in. See help.awk.

function print_flag(f,    action, line) {
    action["choices"] = "-x -a " quoted(choices_of(f))
    action["folders"] = "-x -a '(__fish_complete_directories)'"
    action["files"] = "-r -F"
    action["commands"] = "-x -a '(__fish_complete_command)'"
    action["nothing"] = "-x"
    line = "complete -c lapwing -n " quoted("__lapwing_at " flag_owner[f]) " -l " long[f]
    if (letter[f] != "")
        line = line " -s " letter[f]
    if (value[f] != "" && !is_optional[f])
        line = line " " action[source_of(f)]
    print line " -d " quoted(hint[f])
}

# The options of run, as argparse takes them.
function print_run_options(    f, line) {
    for (f = 1; f <= flag_count; f++)
        if (flag_owner[f] == "run")
            line = line " " quoted((letter[f] == "" ? "" : letter[f] "/") long[f] \
                                   (is_optional[f] ? "=?" : value[f] == "" ? "" : "="))
    print "    set -l options" line
}

function fill(name,    i) {
    if (name == "RUN")
        return print_run_options()
    for (i = 1; i <= command_count; i++)
        print "complete -c lapwing -n __lapwing_at -f -a " commands[i] " -d " \
              quoted(summary[commands[i]])
    for (i = 1; i <= flag_count; i++)
        print_flag(i)
}
