title: Italian exercises
about: From a vector sum to a reduction, one idea at a time.
order: 3
