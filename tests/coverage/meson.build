test('damaged_exports_never_pass', find_program('damage'), suite: 'report', timeout: 60)
