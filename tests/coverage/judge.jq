# Turns llvm-cov's export into totals, and into the lines and branches that were missed.
# An inline function is compiled many times, and counts as covered where any copy is.

def path: ltrimstr($root);

def lines:
  $lcov | splits("end_of_record") | (capture("SF:(?<file>.*)").file | path) as $file
  | scan("\\nDA:(\\d+),(\\d+)") | {file: $file, line: (.[0] | tonumber), what: "line", hit: (.[1] != "0")};

def branches:
  .data[0].files[] | (.filename | path) as $file | .branches | group_by(.[:4])[]
  | {file: $file, line: .[0][0]} + ({what: "true branch", hit: any(.[4] > 0)},
                                    {what: "false branch", hit: any(.[5] > 0)});

def functions:
  [.data[0].functions[] | {name: (.name | sub(".*:"; "")), file: (.filenames[0] | path),
                           first: .regions[0][0], last: .regions[0][2]}] | unique;

# Each is FUNCTION, or FUNCTION: and a piece of the line.
def excuses: [$unreached | splits("\\n") | select(test("^\\w"))];
def excuses($miss):
  . == $miss.function
  or (startswith($miss.function + ": ") and (sub("^\\w+: "; "") | inside($miss.text)));

def totals:
  def of(f): map(select(f)) | {count: length, covered: map(select(.hit)) | length};
  {lines: of(.what == "line"), branches: of(.what != "line")};

functions as $functions
| ([$source | split("\n")[] | capture("^(?<key>[^:]*:\\d+): *(?<value>.*)")] | from_entries) as $text
| [lines, branches | select($text["\(.file):1"]) | . as $at
   | .function = first($functions[]
                       | select(.file == $at.file and .first <= $at.line and $at.line <= .last).name)]
| map(select(.hit | not) | del(.hit)
      | .text = $text["\(.file):\(.line)"]
      | . as $miss | .excused = any(excuses[]; excuses($miss))) as $missed
| totals + {files: (group_by(.file) | map({name: .[0].file} + totals)),
            missed: ($missed | sort_by(.file, .line)),
            stale: [excuses[] | . as $excuse | select(any($missed[]; . as $miss | $excuse | excuses($miss)) | not)]}
| .passed = (.lines.count > 0 and all(.missed[]; .excused))
