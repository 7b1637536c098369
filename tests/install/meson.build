test('man_page_names_every_option', find_program('manual'), suite: 'install',
     args: [heapproof, files('../../docs/heapproof.1')])
if have_libfuzzer
  test('installed_copy_stands_alone', find_program('run'), args: cc.cmd_array()[-1],
       suite: 'install', timeout: 600, priority: 10)
endif
