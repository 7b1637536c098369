recorder_sources = files('draft.c', 'program.c', 'recording.c', 'writer.c')

if have_preload
  record_library = shared_module('heapproof-record', 'shim.c', malloc_next_source,
    dependencies: threads, gnu_symbol_visibility: 'hidden', c_args: preload_args,
    override_options: preload_options, link_args: '-Wl,-z,now',
    install: true, install_dir: program_dir)
endif
