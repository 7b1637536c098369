subdir('allocators')
