# Fills man.in. See help.awk.

function roff(string) {
    return "\\&" replaced(replaced(replaced(string, "\\", "\\e"), "-", "\\-"), "'", "\\(aq")
}

# Flags are bold, and the placeholders of their values italic.
function roff_term(string,    done) {
    for (done = ""; match(string, /[a-z-]+|[A-Z][A-Zx]*/); string = substr(string, RSTART + RLENGTH))
        done = done substr(string, 1, RSTART - 1) \
               (substr(string, RSTART, 1) ~ /[A-Z]/ ? "\\fI" : "\\fB") \
               roff(substr(string, RSTART, RLENGTH)) "\\fR"
    return done string
}

function print_item(i,    is_first, is_last) {
    is_first = kind[i] != kind[i - 1]
    is_last = kind[i] != kind[i + 1]
    if (kind[i] == "usage") {
        if (is_first && owner[i] != "")
            print ".SH LAPWING " toupper(owner[i])
        print ".B " roff(text[i]) "\n" (is_last ? ".PP" : ".br")
    } else if (kind[i] == "heading") {
        print ".SS " roff(text[i])
    } else if (kind[i] == "literal") {
        print (is_first ? ".EX\n" : "") roff(text[i]) (is_last ? "\n.EE" : "")
    } else if (kind[i] == "prose") {
        print roff(text[i])
    } else {
        print ".TP\n" roff_term(term[i]) "\n" roff(text[i])
    }
}

function fill(name,    i) {
    for (i = 1; i <= item_count; i++)
        if (name == (owner[i] != "" ? "COMMANDS" : kind[i] == "usage" ? "" : "MAIN"))
            print_item(i)
}
