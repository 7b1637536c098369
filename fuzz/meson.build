fs = import('fs')

harness_includes = include_directories('.', 'include')
adapter_includes = [include_directories('include'), allocator_includes]
harness_arguments = ['-D_GNU_SOURCE']
threads = dependency('threads')
dl = cc.find_library('dl', required: false)
program_dir = get_option('libexecdir') / 'heapproof'
corpus_dir = get_option('datadir') / 'heapproof' / 'corpus'

# The harness is never instrumented, so feedback is about the allocator alone. It must also keep its
# own loops, which the compiler would turn into calls that ASan checks.
harness_only_arguments = cc.get_supported_arguments('-fno-sanitize=all')
poisoned_access = static_library('poisoned-access', 'model/contents.c', 'model/model.c',
  include_directories: [harness_includes, allocator_includes], pic: true,
  c_args: harness_arguments + harness_only_arguments + ['-fno-builtin'] +
          cc.get_supported_arguments('-fno-tree-loop-distribute-patterns'))

text_trace_sources = files(
  'trace/check.c',
  'trace/expand.c',
  'trace/names.c',
  'trace/parse.c',
  'trace/print.c',
  'trace/tidy.c',
  'trace/trace.c',
)

harness_library = static_library('heapproof-fuzz',
  text_trace_sources,
  files(
    'base/die.c',
    'base/file.c',
    'engine/board.c',
    'engine/calls.c',
    'engine/chronicle.c',
    'engine/client.c',
    'engine/clock.c',
    'engine/counters.c',
    'engine/describe.c',
    'engine/engine.c',
    'engine/executor.c',
    'engine/explain.c',
    'engine/failure.c',
    'engine/hunt.c',
    'engine/libfuzzer.c',
    'engine/lifetime.c',
    'engine/main.c',
    'engine/misuse.c',
    'engine/process.c',
    'engine/requests.c',
    'engine/sanitizer.c',
    'engine/schedule.c',
    'engine/server.c',
    'engine/soak.c',
    'engine/syscalls.c',
    'engine/threads.c',
    'engine/watch.c',
    'model/growth.c',
    'model/history.c',
    'model/ownership.c',
    'model/property.c',
    'model/upstream.c',
    'model/verdict.c',
    'model/walk.c',
    'repro/replay.c',
    'trace/binary.c',
    'trace/flatten.c',
    'trace/lives.c',
    'trace/load.c',
    'trace/motifs.c',
    'trace/mutate.c',
    'trace/numbers.c',
    'trace/operations.c',
    'trace/shrink.c',
  ),
  objects: poisoned_access.extract_all_objects(recursive: false),
  include_directories: [harness_includes, allocator_includes],
  c_args: harness_arguments + harness_only_arguments,
  dependencies: [threads, dl], pic: true, install: true)

# The harness's insides, for the command and the tests.
harness_dep = declare_dependency(include_directories: [harness_includes, allocator_includes],
  compile_args: harness_arguments, link_with: harness_library, dependencies: [threads, dl])

# What a target is built with. The archive holds both libFuzzer's entry points and a plain main, and
# the linker takes whichever is missing.
have_libfuzzer = cc.links(
  'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }',
  args: '-fsanitize=fuzzer,address,undefined', name: 'libFuzzer')
instrument_arguments = ['-fsanitize=fuzzer-no-link,address,undefined', '-fno-sanitize-recover=all',
                        '-fno-sanitize-coverage=trace-cmp,stack-depth']
fuzzer_link_arguments = ['-fsanitize=fuzzer,address,undefined']
heapproof_replay_dep = declare_dependency(include_directories: adapter_includes,
  link_with: harness_library, dependencies: [threads, dl])
heapproof_fuzz_dep = heapproof_replay_dep
if have_libfuzzer
  heapproof_fuzz_dep = declare_dependency(dependencies: heapproof_replay_dep,
    compile_args: instrument_arguments, link_args: fuzzer_link_arguments)
endif
meson.override_dependency('heapproof-fuzz', heapproof_fuzz_dep)
meson.override_dependency('heapproof-replay', heapproof_replay_dep)

install_headers('include/heapproof/adapter.h', subdir: 'heapproof')
pkgconfig.generate(harness_library, name: 'heapproof-replay', filebase: 'heapproof-replay',
  description: 'Makes a target that only replays; any C compiler will do')
pkgconfig.generate(name: 'heapproof-fuzz', requires: 'heapproof-replay',
  libraries: fuzzer_link_arguments, extra_cflags: ['-g'] + instrument_arguments,
  description: 'Makes a fuzz target of an allocator and its adapter; needs clang')

subdir('targets')
subdir('record')
subdir('repro')
subdir('report')
subdir('cli')
