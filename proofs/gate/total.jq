# Adds up the units' results, and words them.
include "unit";

# $core has a line FILE:LINE:NAME for each function that some unit must prove.
def total($core):
  [.[].defined[]] as $proved
  | tally + {
      smoke_tests: (map(.smoke_tests) | add // 0),
      units: map(del(.defined)),
      problems: [
        (.[] | "\(.name): \(.problems[])"),
        ($core | scan("(.*):(\\w+)") | select(.[1] | IN($proved[]) | not)
         | "in no unit: \(.[0]): \(.[1])"),
        (select(length == 0) | "no goals")]}
  | .passed = (.problems == [] and .proved == .goals);

def text:
  (.units[] | "\(.name): \(.proved)/\(.goals) goals, \(.smoke_tests) smoke tests",
              "\(.name): slow, so split it: \(.slow[])"),
  .problems[],
  "proved \(.proved)/\(.goals)" + if .passed then "" else ", and the gate fails" end;
