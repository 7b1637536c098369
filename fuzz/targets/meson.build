fuzz_targets = ['pool', 'heap', 'debug', 'stack', 'buffer']

target_arguments = ['-DHP_HARNESS_OWNS_POISON']
instrumented_allocators = static_library('instrumented-allocators', allocator_sources,
  c_args: target_arguments, dependencies: heapproof_fuzz_dep.partial_dependency(
    compile_args: true, includes: true))

target_programs = {}
foreach name : fuzz_targets
  target_programs += {name: executable(name, name + '.c', c_args: target_arguments,
    link_with: instrumented_allocators, dependencies: heapproof_fuzz_dep,
    install: true, install_dir: program_dir)}
endforeach

# A prebuilt library runs without ASan, which would only slow it, unless it was built to need that.
# Either way it takes the instrumentation's run time from the program's exported symbols.
library_runners = {'lib': have_libfuzzer ? ['-fsanitize=fuzzer'] : []}
if have_libfuzzer
  library_runners += {'lib-asan': fuzzer_link_arguments}
endif
foreach name, link_arguments : library_runners
  target_programs += {name: executable(name, 'lib.c', c_args: harness_arguments, pie: true,
    link_args: link_arguments, export_dynamic: true, dependencies: heapproof_replay_dep,
    install: true, install_dir: program_dir)}
endforeach

corpus_source = meson.project_source_root() / 'corpus'
run_command('ln', '-sfn', corpus_source, meson.current_build_dir() / 'corpus', check: true)
install_subdir(corpus_source, install_dir: fs.parent(corpus_dir))
