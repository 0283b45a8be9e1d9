title: Italian exercises
about: From a vector sum to reductions, votes, locks and classes, one idea at a time.
order: 3
times_of: [H100, H200]
