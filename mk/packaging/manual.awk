# One command's --help as roff. `name` is the command's, or empty for simcluster itself.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    return "\\&" text
}

function end_block() {
    if (block == "verbatim")
        print ".fi\n.RE"
    block = ""
}

NR == 1 {
    if (name)
        print ".SS " roff(name)
    print ".B " roff(substr($0, length("usage: ") + 1))
    next
}
NR == 3 { print ".PP\n" roff(toupper(substr($0, 1, 1)) substr($0, 2) "."); next }
/^$/ { end_block(); next }
/^options:$/ { block = "options"; next }
/^commands/ && !block { block = "commands"; next }
block == "commands" || (name && /^  -h, --help/) { next }
block == "options" {
    sub(/^ +/, "")
    gap = index($0, "  ")
    help = substr($0, gap)
    sub(/^ +/, "", help)
    print ".TP\n.B " roff(substr($0, 1, gap - 1)) "\n" roff(help)
    next
}
/^  / {
    if (block != "verbatim")
        print ".RS 2\n.nf"
    block = "verbatim"
    print roff(substr($0, 3))
    next
}
{
    if (block != "text") {
        end_block()
        print ".PP"
    }
    block = "text"
    sub(/^examples:$/, "Examples:")
    print roff($0)
}
END { end_block() }
