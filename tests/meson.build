have_cpp = add_languages('cpp', required: false, native: false)

subdir('unit')
subdir('pool')
subdir('gate')
subdir('coverage')
subdir('mutants')
subdir('faulty')
subdir('harness')
subdir('report')
subdir('repro')
subdir('install')
subdir('bench')
if have_preload
  subdir('malloc')
  subdir('record')
endif
