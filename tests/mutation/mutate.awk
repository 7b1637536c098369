# Lists the mechanical mutants of one C file, as FILE, LINE, FUNCTION, OLD and NEW between tabs.
# Reads clang's raw tokens and then the file. Only function bodies are mutated, and clang-format
# has put their braces in the first column.
BEGIN {
    OFS = "\t"
    n = split("< <= <= < > >= >= > == != != == + - - + += -= -= += && || || && << >> >> << " \
              "true false false true", words, " ")
    for (i = 1; i < n; i += 2)
        swap[words[i]] = words[i + 1]
}

NR == FNR {
    if ($1 ~ /^(comment|unknown|string_literal)$/ || !match($0, /:[0-9]+:[0-9]+>$/))
        next
    split(substr($0, RSTART + 1, RLENGTH - 2), at, ":")
    if ($2 !~ /^'.*'$/)
        next
    k = ++count[at[1]]
    column[at[1], k] = at[2]
    token[at[1], k] = substr($2, 2, length($2) - 2)
    next
}

function emit(text)
{
    print FILENAME, FNR, name, $0, text
}

!inside && /^[A-Za-z_]/ {
    head = $0
    gsub(/__attribute__\(/, "", head)
    if (match(head, /[A-Za-z0-9_]+\(/))
        name = substr(head, RSTART, RLENGTH - 1)
}
/^[{}]$/ { inside = $0 == "{" }

inside && count[FNR] && !/^#/ {
    for (k = 1; k <= count[FNR]; k++) {
        old = token[FNR, k]
        new = old ~ /^[0-9]/ ? "(" old " + 1)" : old in swap ? swap[old] : ""
        if (new != "")
            emit(substr($0, 1, column[FNR, k] - 1) new substr($0, column[FNR, k] + length(old)))
    }
    # A whole statement on one line that is a call, an assignment or a step.
    if (previous ~ /[;{}):]$|else$|^ *$|\*\/$/ && /;$/ &&
        /^ +(\*|\+\+|--)?[a-z_][A-Za-z0-9_]*(\(|\[|\.|->|\+\+|--|;| [-+|&^*]?= )/ && !/^ +return/)
        emit(";")
}

{ previous = $0 }
