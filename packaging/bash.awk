# Fills bash.in. See help.awk.

function print_flags(command,    f, words) {
    for (f = 1; f <= flag_count; f++)
        if (flag_owner[f] == command)
            words = words " --" long[f] (letter[f] == "" ? "" : " -" letter[f])
    print "    " quoted(command) ") flags=" quoted(substr(words, 2)) " ;;"
}

# An optional value is one only after an equals sign.
function print_value(f,    action, names) {
    action["choices"] = "-W " quoted(choices_of(f))
    action["folders"] = "-d"
    action["files"] = "-f"
    action["commands"] = "-c"
    action["nothing"] = "-W ''"
    names = flag_owner[f] ":--" long[f] "="
    if (!is_optional[f])
        names = names " | " flag_owner[f] ":--" long[f]
    if (letter[f] != "")
        names = names " | " flag_owner[f] ":-" letter[f]
    print "    " names ") offer=(" action[source_of(f)] ") ;;"
}

function fill(name,    i, words) {
    if (name == "VALUES") {
        for (i = 1; i <= flag_count; i++)
            if (value[i] != "")
                print_value(i)
    } else if (name == "FLAGS") {
        for (i = 0; i <= command_count; i++)
            print_flags(commands[i] "")
    } else {
        for (i = 1; i <= command_count; i++)
            words = words " " commands[i]
        print "    local commands=" quoted(substr(words, 2))
    }
}
