test('history', executable('report-history', 'history.c', dependencies: [harness_dep, cmocka]),
     suite: 'report')
test('drawing', executable('report-drawing', 'drawing.c',
                           dependencies: [harness_dep, report_dep, cmocka]), suite: 'report')

report_needs = [heapproof, target_programs['pool'], target_programs['lib']]
foreach name : ['thread_exit_releases_live_slabs', 'hostile_hangs', 'hostile_crashes', 'base']
  report_needs += faulty_modules[name]
endforeach
foreach name : ['pictures', 'results'] + (have_libfuzzer ? ['page', 'browser'] : [])
  test(name, find_program('run'), args: [name, meson.project_build_root()], depends: report_needs,
       suite: 'report', timeout: 120)
endforeach
