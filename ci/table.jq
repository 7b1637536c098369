# The table that ends ci/verify. The inputs are the results of each replay and each fuzz run.

# One that is no unit's own, such as a function in no unit, may concern any of them.
def has_common_problem: $proofs[0] | (.problems | length) > ([.units[].problems[]] | length);

def cell($property):
  (.units | map(.properties[] | select(.name == $property))) as $goals
  | [ if $goals == [] then empty
      elif any(.units[]; .problems != []) or has_common_problem then "NOT PROVED"
      else "proved (\($goals | map(.goals) | add))" end,
      if any(.runs[].findings[]; .property == $property) then "BROKEN"
      elif any(.properties[]; . == $property) then "fuzzed"
      else empty end ]
  | if . == [] then "-" else join(", ") end;

def goals:
  if .units == [] then "-" else "\(.units | map(.proved) | add)/\(.units | map(.goals) | add)" end;

def layout:
  (transpose | map(map(length) | max)) as $widths
  | .[] | to_entries | map(.value + " " * ($widths[.key] - (.value | length) + 2))
  | add | sub(" +$"; "");

[inputs] as $runs
| [$list[0].targets[] | .name as $name
   | .runs = ($runs | map(select(.target == $name)))
   | .units = ($proofs[0].units | map(select(.name == $name)))]
| "Proved is said of an allocator's core, with the number of goals; fuzzed, of the whole allocator.\n",
  ([ [""] + map(.name),
     ($list[0].properties[] as $property | [$property] + map(cell($property))),
     [""] + map(""),
     ["goals proved"] + map(goals),
     ["operations"] + map([.runs[].operations] | add | tostring),
     ["findings"] + map([.runs[].findings[]] | length | tostring) ] | layout)
