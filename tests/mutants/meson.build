if have_libfuzzer
  mutant_runner = find_program('run')
  mutant_arguments = ['--build', meson.project_build_root()]
  patches = run_command('find', '.', '-name', '*.patch', '-printf', '%P\n', check: true)
  foreach patch : patches.stdout().split()
    test(patch.split('.')[0], mutant_runner, args: mutant_arguments + ['check', files(patch)],
         depends: [heapproof, target_programs[patch.split('/')[0]]], suite: 'mutants', timeout: 300)
  endforeach
  benchmark('time_to_find', mutant_runner, args: mutant_arguments + ['time'],
            depends: heapproof, suite: 'mutants', timeout: 0, verbose: true)
endif
