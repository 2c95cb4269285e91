# Fills zsh.in. See help.awk.

function print_spec(f, name, joint,    action, spec) {
    action["choices"] = "(" choices_of(f) ")"
    action["folders"] = "_files -/"
    action["files"] = "_files"
    action["commands"] = "_cmdstring"
    action["nothing"] = " "
    spec = "*" name (value[f] == "" ? "" : joint) "[" replaced(hint[f], "]", "\\]") "]"
    if (value[f] != "")
        spec = spec (is_optional[f] ? "::" : ":") replaced(value[f], ":", "\\:") ":" \
               action[source_of(f)]
    print "        " quoted(spec)
}

function print_flags(command,    f) {
    print "    " quoted(command) ") flags=("
    for (f = 1; f <= flag_count; f++) {
        if (flag_owner[f] != command)
            continue
        print_spec(f, "--" long[f], is_optional[f] ? "=-" : "=")
        if (letter[f] != "")
            print_spec(f, "-" letter[f], "+")
    }
    print "    ) ;;"
}

function fill(name,    i) {
    if (name == "FLAGS")
        print_flags("")
    for (i = 1; i <= command_count; i++) {
        if (name == "FLAGS")
            print_flags(commands[i])
        else
            print "    " quoted(commands[i] ":" summary[commands[i]])
    }
}
