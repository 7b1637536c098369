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

# Passes its input on, or else stops: what is missing from an export might have been a miss.
def demand(condition; $cause):
  if (try condition catch false) then . else "llvm-cov's \($cause)\n" | halt_error(2) end;

# The JSON, once it and the lcov text are known to be whole and to tell of the same code.
def export:
  def starts: map("\(.file):\(.first)") | unique;
  (try ($export | fromjson) catch null)
  | demand(.data[0] | (.files | length > 0) and (.functions | length > 0); "JSON is damaged")
  | demand(all(.data[0].files[]; (.branches | length > 0) or .summary.branches.count == 0)
           and all(.data[0].files[].branches[][4, 5]; type == "number"); "JSON lacks some branches")
  | demand($lcov | endswith("end_of_record\n") and
           all(split("\n")[:-1][]; test("^(DA:\\d+,\\d+$|end_of_record$|(SF|FN|BR|L)[A-Z]*:)"));
           "lcov text is damaged")
  | [$lcov | split("end_of_record")[:-1][] | (capture("SF:(?<file>.*)").file | path) as $file
     | {file: $file, first: scan("\\nFN:(\\d+),")[]}] as $listed
  | demand(([$lcov | scan("SF:(.*)")[]] | sort) == ([.data[0].files[].filename] | sort)
           and ($listed | starts) == (functions | map(select(.file | startswith("src/"))) | starts);
           "two exports disagree");

# Each is FUNCTION, or FUNCTION: and a piece of the line.
def excuses: [$unreached | splits("\\n") | select(test("^\\w"))];
def excuses($miss):
  . == $miss.function
  or (startswith($miss.function + ": ") and (sub("^\\w+: "; "") | inside($miss.text)));

def totals:
  def of(f): map(select(f)) | {count: length, covered: map(select(.hit)) | length};
  {lines: of(.what == "line"), branches: of(.what != "line")};

export
| functions as $functions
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
