"""A small generated shop on loopback, for `zedbot demo`, the tests and the benchmarks."""
