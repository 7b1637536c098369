command_sources = files(
  'campaign.c',
  'case.c',
  'draw.c',
  'folders.c',
  'fuzz.c',
  'launch.c',
  'layout.c',
  'list.c',
  'main.c',
  'merge.c',
  'minimize.c',
  'pursue.c',
  'record.c',
  'replay.c',
  'replayer.c',
  'report.c',
  'show.c',
  'subject.c',
  'summary.c',
) + recorder_sources

command_sources += repro_sources

# Installed files are found relative to the command, so an installation can be moved.
bindir = get_option('prefix') / get_option('bindir')
command_arguments = [
  '-DHP_VERSION="@0@"'.format(meson.project_version()),
  '-DHP_BUILT_IN_TARGETS="@0@"'.format('","'.join(fuzz_targets)),
]
foreach macro, folder : {'PROGRAMS': program_dir, 'CORPORA': corpus_dir}
  relative = run_command('realpath', '-ms', '--relative-to', bindir, get_option('prefix') / folder,
                         check: true).stdout().strip()
  command_arguments += '-DHP_INSTALLED_@0@="@1@"'.format(macro, relative)
endforeach
