gate_cases = run_command('ls', 'cases', check: true).stdout().split()
foreach case : gate_cases
  test(case.split('.')[0], find_program('run'), args: files('cases' / case), suite: 'gate',
       timeout: 120)
endforeach
test('damaged_reports_never_pass', find_program('damage'), suite: 'gate', timeout: 120)
