# Reads the command's help texts, the main one first, for the other scripts here to write out.
#
# commands[1..command_count] are the subcommands, and summary[COMMAND] their lines in the main help.
# Items 1..item_count are the texts' parts in order. Each has an owner (its subcommand, or ""), a
# kind (usage, prose, heading, option, command or literal) and a text; options and commands a term.
# Flags 1..flag_count each have a flag_owner, a long name, perhaps a letter, a value's placeholder
# (which is_optional or not) and a short hint.

BEGIN {
    while ((getline line < choices_file) > 0)
        if (split(line, words, / *: */) == 2 && line !~ /^#/)
            choices[words[1]] = words[2]
}

function add_item(item_kind, item_text) {
    owner[++item_count] = current
    kind[item_count] = item_kind
    text[item_count] = item_text
}

function add_entry(item_kind,    gap) {
    sub(/^ +/, "")
    gap = match($0, /  +/)
    add_item(item_kind, gap ? substr($0, RSTART + RLENGTH) : "")
    term[item_count] = gap ? substr($0, 1, gap - 1) : $0
}

/^Usage: / { current = $3 ~ /^[a-z]/ ? $3 : ""; paragraph = 0 }
/^$/ { paragraph++; next }
paragraph == 0 { add_item("usage", substr($0, length("Usage: ") + 1)); next }
paragraph == 1 { add_item("prose", $0); next }
/^[^ ]/ { sub(/:$/, ""); add_item("heading", heading = $0); next }
/^(  |      )-/ { add_entry("option"); next }
/^       / && kind[item_count] == "option" {
    sub(/^ +/, "")
    text[item_count] = text[item_count] (text[item_count] == "" ? "" : " ") $0
    next
}
current == "" && heading == "Commands" {
    add_entry("command")
    summary[commands[++command_count] = term[item_count]] = text[item_count]
    next
}
{ add_item("literal", substr($0, 3)) }

# A term is such as "-o, --output DIR", "--from TIME, --to TIME" or "--timeline[=SIZE]".
function add_flags(item,    count, parts, i, pending) {
    count = split(term[item], parts, /, /)
    for (i = 1; i <= count; i++) {
        if (!match(parts[i], /^--[a-z-]+/)) {
            pending = substr(parts[i], 2)
            continue
        }
        flag_owner[++flag_count] = owner[item]
        long[flag_count] = substr(parts[i], 3, RLENGTH - 2)
        letter[flag_count] = pending
        pending = ""
        value[flag_count] = substr(parts[i], RLENGTH + 1)
        is_optional[flag_count] = value[flag_count] ~ /^\[/
        gsub(/^ |^\[=|\]$/, "", value[flag_count])
        hint[flag_count] = text[item]
        gsub(/ \([^)]*\)/, "", hint[flag_count])
        sub(/(\.|;|, such as|, as in) .*/, "", hint[flag_count])
    }
}

function choices_of(flag) {
    return choices[flag_owner[flag] " --" long[flag]]
}

# What a flag's value is completed from: choices, folders, files, commands or nothing.
function source_of(flag) {
    if (choices_of(flag) != "")
        return "choices"
    if (value[flag] == "DIR")
        return "folders"
    if (value[flag] == "FILE")
        return "files"
    return value[flag] ~ /^(COMMAND|SHELL)$/ ? "commands" : "nothing"
}

# Awks disagree about backslashes in the replacement of gsub.
function replaced(string, old, new,    done, at) {
    for (done = ""; (at = index(string, old)); string = substr(string, at + length(old)))
        done = done substr(string, 1, at - 1) new
    return done string
}

function quoted(string) {
    return "'" replaced(string, "'", "'\\''") "'"
}

# Prints the template, with what fill(NAME) prints in place of each line that is @NAME@.
END {
    for (item = 1; item <= item_count; item++)
        if (kind[item] == "option")
            add_flags(item)
    while ((getline line < template) > 0) {
        if (line ~ /^@[A-Z]+@$/)
            fill(substr(line, 2, length(line) - 2))
        else
            print replaced(line, "@VERSION@", version)
    }
}
