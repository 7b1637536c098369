# shellcheck shell=bash
# Work for real programs, with output that depends only on the scale, which is the argument.
# Source this, define `under PROGRAM ARGS...` to run the program of interest, and call `work_NAME`
# in an empty folder. At scale 1 each takes some tens of milliseconds.

# shellcheck disable=SC2034
programs=(git sqlite3 perl python3 gcc z3 xz sort)

words() {
    awk -v count="$1" 'BEGIN {
        for (i = 0; i < count; i++) { x = (x * 75 + 74) % 65537; printf "w%x n%d\n", x, i % 997 }
    }'
}

work_git() {
    local -x GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_DIR=history.git
    git init --quiet --bare --initial-branch=main history.git
    awk -v count=$((100 * $1)) 'BEGIN {
        for (i = 1; i <= count; i++) {
            printf "commit refs/heads/main\ncommitter A <a@example.org> %d +0000\n", 1e9 + i
            printf "data <<END\nchange %d\nEND\n", i
            printf "M 644 inline d%d/f%d\ndata <<END\n", i % 7, i % 31
            for (line = 0; line < 200; line++) print "line", line, int((i + line * 13) / 400)
            print "END"
        }
    }' | git fast-import --quiet
    under git log --patch --stat main
}

work_sqlite3() {
    under sqlite3 -batch -init /dev/null :memory: "
        create table t (id integer primary key, k text, v text);
        insert into t with recursive n(i) as (select 1 union all select i + 1 from n limit 8000 * $1)
            select i, hex(i * 7919 % 1009), printf('%.*c', i % 90 + 1, 'x') from n;
        create index by_key on t (k, v);
        update t set v = upper(v) || id where id % 3 = 0;
        select k, count(*), length(group_concat(v)) from t group by k order by k;"
}

work_perl() {
    # shellcheck disable=SC2016
    PERL_HASH_SEED=1 under perl -e '
        for my $round (1 .. $ARGV[0]) {
            my %index;
            push @{$index{$_ * 7919 % 5003}}, {id => $_, text => "w$_ " x ($_ % 9)} for 1 .. 20000;
            my @lines = map { join ",", map { split " ", $_->{text} } @{$index{$_}} } sort keys %index;
            print unpack("%32C*", "@lines"), "\n";
        }' "$1"
}

work_python3() {
    PYTHONMALLOC=malloc PYTHONHASHSEED=1 under python3 -S -c '
import json, sys
for turn in range(int(sys.argv[1])):
    rows = [{"id": i, "tags": [str(i * j) for j in range(i % 7)]} for i in range(10000)]
    print(sum(len(row["tags"]) for row in json.loads(json.dumps(rows))))' "$1"
}

work_gcc() {
    local i
    for ((i = 0; i < 4 * $1; i++)); do
        echo "int f$i(int *a, int n) { int s = $i; for (int i = 0; i < n; i++)"
        echo "for (int j = 0; j < i; j++) s += a[i] > a[j] ? a[j] * $i : s >> 3; return s; }"
    done >unit.c
    under gcc -O2 -S -o - unit.c
}

work_z3() {
    local i
    for ((i = 0; i < 10 * $1; i++)); do
        echo "(push) (declare-const x (_ BitVec 12)) (declare-const y (_ BitVec 12))"
        echo "(assert (= (bvmul x y) (_ bv$((i * 37 % 4096)) 12))) (assert (bvult #x001 x))"
        echo "(assert (bvult x y)) (check-sat) (pop)"
    done >problem.smt2
    under z3 problem.smt2
}

work_xz() {
    words $((20000 * $1)) >words.txt
    under xz -T2 -1 --block-size=64KiB --stdout words.txt
}

work_sort() {
    words $((140000 * $1)) >words.txt # sort starts a second thread from 131,072 lines
    LC_ALL=C under sort --parallel=2 words.txt
}
