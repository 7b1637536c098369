subdir('unit')
subdir('gate')
