# Turns what Frama-C wrote about one unit into goals, problems and notes.

# A goal counts towards each property whose pattern stands in its clause's name.
def properties:
  (("aligned", "no_overlap", "in_bounds", "contents_kept", "zeroed", "size_honoured",
    "clean_failure", "lists_intact", "nothing_lost", "no_needless_failure", "misuse_reported")
   | {name: ., pattern: .}),
  {name: "no_crash", pattern: "^assert_rte_"},
  {name: "no_hang", pattern: "^(terminates|loop_variant)"};

def tally: {goals: (map(.goals) | add // 0), proved: (map(.proved) | add // 0)};

# From the text of -metrics: the functions that have a body, and the called ones that have none.
def survey:
  def section($title):
    [capture($title + " \\(\\d+\\)\\s+=+(?<list>.*?)\\n *\\n"; "p").list
     | scan("(\\w+)\\s+\\(([^;]*)\\);")];
  {defined: section("Defined functions") | map(.[0]),
   outside: (section("Specified-only functions") + section("Undefined and unspecified functions")
             | map(select(.[1] | test("^0\\s+call$") | not) | .[0]))};

# From -report-csv. A long clause runs over several lines, of which the first is enough.
def clauses:
  split("\n")[1:][] | split("\t") | select(length >= 7 and (.[0] | startswith("FRAMAC_SHARE") | not))
  | {at: ("\(.[0])/\(.[1]):\(.[2])" | ltrimstr("./")),
     function: .[3], kind: .[4], status: .[5], text: .[6]};

def describe: "\(.at): \(.function): \(.kind) \(.text[:70])";

# From -wp-report-json: one entry for each clause.
def goals:
  ((.["wp:functions"] // {} | to_entries[]),
   (.["wp:axiomatics"] // {} | to_entries[] | .key = "lemmas"))
  | .key as $function | .value | del(.["wp:section"]) | to_entries[]
  | {function: $function, clause: (.key | ltrimstr($function + "_")),
     goals: .value["wp:main"].total, proved: (.value["wp:main"].valid // 0),
     slow: (.value | to_entries | any((.key | endswith(":full")) and .value.valid > 0))};

# A message starts with its plug-in in brackets. Two warnings ask for nothing that soundness
# needs: WP adds `terminates \true` and proves it, and it does not use \from.
# One part of a unit may have no goals, so that is judged of the whole.
def complaints:
  splits("\\n(?=\\[)")
  | select(test("^[^\\n]*(Warning:|Error:|Failure:|aborted)"))
  | select(test("No goal generated|populates 'terminates \\\\true'") | not)
  | select(test("^\\[wp:pedantic-assigns\\]") and test("\\\\from") | not)
  | gsub("\\s+"; " ") | rtrimstr(" ")
  | if test("No 'assigns' specification") then "no contract: \(.)"
    elif test("Failed smoke-test") then "failed smoke test: \(.)"
    else "warning: \(.)" end;

def assumptions($in; $clauses):
  ($in.code | scan("(?:/\\*@|\\n) *((?:axiom|admit) [^\\n]*)") | "assumed: \(.[0])"),
  ($clauses[] | select(.status == "Considered valid") | "assumed: \(describe)"),
  ($clauses[] | select(.kind == "termination clause" and .text != "\\true")
   | "may not terminate: \(describe)"),
  ($in.survey | survey.outside[] | . as $name
   | select(startswith("__builtin_") and ($in.trusted | contains("`\($name)`")) | not)
   | "call outside the core: \(.)");

def open_goals($in; $clauses; $goals):
  ($goals[] | select(.proved < .goals) | .clause as $clause
   | if .function == "lemmas" then
       ($clause | ltrimstr("lemma_")) as $name
       | [$in.lemmas | splits("\\n") | select(endswith(" " + $name)) | sub(":lemma.*"; "")][0]
       | "open: \(.): lemma \($name)"
     else "open goal: \(.function): \($clause) (\(.goals - .proved) of \(.goals))" end),
  ($clauses[] | select(.kind != "precondition" and (.status | test("^(Unknown|Invalid)")))
   | "open: \(describe)");

# Preconditions are proved where the function is called, and a behaviour's guard is no claim.
def untried($clauses):
  $clauses | map(select(.kind | IN("precondition", "behavior assumption", "from clause") | not))
  | group_by(del(.status))[] | select(all(.status == "Ignored")) | "not tried: \(.[0] | describe)";

# The input has one entry for each run of WP.
def judge($in):
  map(select(.name | startswith("smoke") | not)) as $proofs
  | [$proofs[].report[] | goals] as $goals
  | [$proofs[].clauses | clauses] as $clauses
  | [.[] | select(.name | startswith("smoke")).report[] | goals] as $smoke
  | {name: $in.unit} + ($goals | tally) + {
      smoke_tests: ($smoke | tally.goals),
      defined: ($in.survey | survey.defined),
      functions: ($goals | group_by(.function) | map({name: .[0].function} + tally)),
      properties: [properties as {$name, $pattern} | $goals | map(select(.clause | test($pattern)))
                   | select(length > 0) | {name: $name} + tally],
      slow: [$goals[] | select(.slow) | "\(.function): \(.clause)"],
      problems: [
        (.[] | select(.clauses == "") | "Frama-C stopped early: \(.log[-400:])"),
        (($in.survey, .[].log) | complaints),
        assumptions($in; $clauses),
        open_goals($in; $clauses; $goals),
        ($smoke[] | select(.proved < .goals) | "failed smoke test: \(.function): \(.clause)"),
        (select($in.whole) | untried($clauses)),
        (select($goals == []) | "no goals")
      ] | unique};
